"""Each format's own rules, against hand-worked boxes. Pictures are 200x100."""

import numpy as np
import pytest

from detector import DetectorError, load_dataset
from detector.datasets import frame_rate
from tests.datasets.writers import (
    as_inria,
    as_mot,
    coco_text,
    ignored,
    names,
    people,
    picture,
    voc_object,
    voc_text,
    write,
)

BOX = [10, 20, 40, 90]
YOLO_BOX = "0.125 0.55 0.15 0.7"


def refused(path, message, **options):
    with pytest.raises(DetectorError, match=message):
        load_dataset(path, **options)


class TestPascalText:
    def test_inria_counts(self, public_data):
        root = load_dataset(public_data / "INRIAPerson")
        for part, counts in (
            (root.for_training(), (614, 1237, 1218)),
            (root.for_evaluation(), (288, 589, 453)),
        ):
            with_people = [s for s in part.samples if s.counted]
            empty = [s for s in part.samples if s.exhaustive]
            assert (len(with_people), sum(len(s.people) for s in with_people), len(empty)) == counts
            assert not any(len(s.people) or s.counted for s in empty)
            assert not any(s.sequence for s in part.samples)

    def test_the_makers_crops_do_not_count_twice(self, tmp_path):
        root = tmp_path / "INRIAPerson"
        for split in "Train", "Test":
            as_inria(root / split, {picture(tmp_path / f"{split}.png"): [BOX]})
            picture(root / split / "neg" / "n.png")
            picture(root / "96X160H96" / split / "pos" / "a.png", (96, 160))
            (links := root / f"{split.lower()}_64x128_H96").mkdir()
            (links / "pos").symlink_to(root / "96X160H96" / split / "pos")
            (links / "neg").symlink_to(root / split / "neg")
        assert names(load_dataset(root)) == ["n.png", "Test.png", "n.png", "Train.png"]
        assert names(load_dataset(root / "train_64x128_H96")) == ["n.png", "a.png"]
        refused(root / "Train" / "pos", "no labels")

    def test_a_file_cut_short_is_refused(self, tmp_path):
        as_inria(tmp_path, {picture(tmp_path / "a.png"): [BOX]})
        file = tmp_path / "annotations" / "a.txt"
        file.write_bytes(file.read_bytes().partition(b"Bounding")[0])
        refused(tmp_path, "a.txt: announces 1 objects but has 0")


class TestMot:
    def sequence(self, root, rows, frames=("000001.jpg",)):
        for frame in frames:
            picture(root / "img1" / frame)
        write(root / "gt" / "gt.txt", "\n".join(rows))
        return root

    @pytest.mark.parametrize(
        ("ending", "counts"),
        [
            ("", (1, 0)),
            (",1,1,0.5", (1, 0)),
            (",1,-1,-1", (1, 0)),
            (",1,7,0.2,0", (1, 0)),  # world coordinates, not class and visibility
            (",0,1,1", (0, 1)),
            (",0,-1,-1,-1", (0, 1)),
            (",1,7,1", (0, 1)),
            (",1,1,0.49", (0, 1)),
            (",1,3,1", (0, 0)),
            (",0,3,1", (0, 0)),
            (",0,9,1", (0, 0)),
        ],
    )
    def test_person_ignore_region_or_background(self, tmp_path, ending, counts):
        rows = ["1,1,11,21,30,70" + ending, "1,2,100,1,30,70"]
        dataset = load_dataset(self.sequence(tmp_path, rows))
        assert (people(dataset)[0].count(BOX), ignored(dataset)[0].count(BOX)) == counts

    def test_hidden_people_keep_their_tracks_and_distractors_have_none(self, tmp_path):
        rows = [
            "1,4,11,21,30,70,1,1,1",
            "1,5,11,21,30,70,1,1,0.1",
            "1,6,301,21,30,70,1,1,1",
            "1,7,11,21,30,70,0,7,1",
            "1,8,11,21,30,70,0,1,1",
        ]
        first, empty = load_dataset(self.sequence(tmp_path, rows, ["1.jpg", "2.jpg"])).samples
        assert (first.ids.tolist(), first.ignored_ids.tolist()) == ([4], [5, 6, 0, 0])
        assert empty.ids.tolist() == empty.ignored_ids.tolist() == []

    def test_tracks_count_from_one_or_are_absent(self, tmp_path):
        self.sequence(tmp_path, ["1,0,11,21,30,70", "1,1,51,21,30,70"])
        assert load_dataset(tmp_path).samples[0].ids.tolist() == [1, 2]
        self.sequence(tmp_path, ["1,-1,11,21,30,70"])
        assert load_dataset(tmp_path).samples[0].ids is None

    def test_the_frame_rate(self, tmp_path):
        assert frame_rate(self.sequence(tmp_path, []) / "img1") is None
        write(tmp_path / "seqinfo.ini", "[Sequence]\nframeRate = 7.5\n")
        assert frame_rate(tmp_path) == frame_rate(tmp_path / "img1") == 7.5

    def test_cvat_names_its_classes_and_counts_files_from_zero(self, tmp_path):
        rows = ["2,1,11,21,30,70,1,2,1", "1,2,1,1,30,70,1,1,1"]
        self.sequence(tmp_path, rows, ["frame_000000.PNG", "frame_000001.PNG"])
        write(tmp_path / "gt" / "labels.txt", "car\nperson\n")
        dataset = load_dataset(tmp_path / "gt" / "gt.txt")
        assert people(dataset) == [[], [BOX]]
        assert [(s.sequence, s.image_id) for s in dataset.samples] == [
            (tmp_path.name, 1),
            (tmp_path.name, 2),
        ]

    def test_mot17_copies_count_once(self, tmp_path):
        for name in "02-DPM", "02-FRCNN", "02-SDP", "04-SDP":
            as_mot(tmp_path / "train" / f"MOT17-{name}", {picture(tmp_path / "a.png"): [BOX]})
        picture(tmp_path / "test" / "MOT17-01-DPM" / "img1" / "000001.jpg")
        assert [s.sequence for s in load_dataset(tmp_path).samples] == [
            "MOT17-02-DPM",
            "MOT17-04-SDP",
        ]

    @pytest.mark.parametrize(
        "row", ["1;1;11,5;21;30;70", '"1","1","11.5","21","30","70"', "1 1 11.5 21 30 70"]
    )
    def test_rows_saved_by_a_spreadsheet(self, tmp_path, row):
        assert people(load_dataset(self.sequence(tmp_path, [row]))) == [[[10.5, 20, 40.5, 90]]]

    @pytest.mark.parametrize("row", ['1,1,"1,101",21,30,70', "1;1;1.101;21;30;70"])
    def test_grouped_thousands_are_not_misread(self, tmp_path, row):
        refused(self.sequence(tmp_path, [row]), "gt.txt:1: .*'1.101'")

    def test_an_empty_file_is_not_a_video_of_nobody(self, tmp_path):
        refused(self.sequence(tmp_path, []), "gt.txt: has no rows")

    def test_malformed_lines_are_named(self, tmp_path):
        self.sequence(tmp_path, ["1,1,11,21,30,70", "", "1,1,11,x,30,70", "1,1"])
        refused(tmp_path, r"gt.txt:3: expected a number, found 'x' \(and 1 more")


class TestCoco:
    def test_flags_classes_and_ids_from_zero(self, tmp_path):
        picture(tmp_path / "a.jpg")
        person = {"image_id": 0, "category_id": 0, "bbox": [10, 20, 30, 70], "iscrowd": 0}
        changes = [{}, {"iscrowd": 1}, {"ignore": True}, {"vis_ratio": 0.2}, {"category_id": 1}]
        images, categories = (
            [{"id": 0, "file_name": "C:\\shots\\a.jpg"}],
            [(0, "Person"), (1, "dog")],
        )
        text = coco_text(images, [person | change for change in changes], categories)
        dataset = load_dataset(file := write(tmp_path / "labels.json", text))
        assert (people(dataset), ignored(dataset)) == ([[BOX]], [[BOX] * 3])
        assert (dataset.samples[0].image_id, dataset.person_category_ids) == (0, {0})
        assert load_dataset(file, person_names="dog").person_category_ids == {1}
        refused(file, "class .walker.; choose among 'Person', 'dog'", person_names=["walker"])

    def test_the_makers_layout(self, tmp_path):
        for split in "train2017", "val2017":
            picture(tmp_path / split / "1.jpg")
            text = coco_text([{"id": 1, "file_name": "1.jpg"}], [])
            for task in "instances", "captions", "person_keypoints":
                write(tmp_path / "annotations" / f"{task}_{split}.json", text)
        root = load_dataset(tmp_path)
        assert not root.problems
        assert [s.path.parent.name for s in root.for_training().samples] == ["train2017"]
        assert [s.path.parent.name for s in root.for_evaluation().samples] == ["val2017"]

    @pytest.mark.parametrize(
        ("change", "message"),
        [
            ({"bbox": [1, 2, 3]}, r"annotations\[0\].bbox"),
            ({"bbox": [1, 2, 3, float("nan")]}, "finite"),
            ({"image_id": 2}, "no image has the id 2"),
            ({"category_id": 9}, "no category has the id 9"),
        ],
    )
    def test_bad_annotations_are_named(self, tmp_path, change, message):
        picture(tmp_path / "a.jpg")
        annotation = {"image_id": 1, "category_id": 1, "bbox": BOX} | change
        write(tmp_path / "a.json", coco_text([{"id": 1, "file_name": "a.jpg"}], [annotation]))
        refused(tmp_path, message)

    def test_other_json_is_refused(self, tmp_path):
        refused(write(tmp_path / "results.json", "[]"), "not a COCO label file")
        refused(write(tmp_path / "cut.json", '{\n"images": ['), "line 2")


class TestVoc:
    def test_what_tools_really_write(self, tmp_path):
        picture(tmp_path / "a.JPG")
        picture(tmp_path / "old name.jpg")
        head = voc_object((1, 1, 5, 5), "head").replace("object", "part")
        objects = [
            voc_object((0, 14.5, 40, 90), more=head),
            voc_object((11, 21, 40, 90), more="<difficult>1</difficult>"),
            voc_object((11, 21, 40, 90), "café"),
        ]
        write(tmp_path / "a.xml", voc_text("old name.jpg", objects, (0, 0)), "latin-1")
        dataset = load_dataset(tmp_path)
        assert names(dataset) == ["a.JPG"]
        assert (people(dataset), ignored(dataset)) == ([[[0, 13.5, 40, 90]]], [[BOX]])
        assert dataset.problems == (f"{tmp_path / 'old name.jpg'}: has no labels; left out",)

    def test_image_sets(self, tmp_path):
        root = tmp_path / "VOCdevkit" / "VOC2007"
        for name in "abc":
            picture(root / "JPEGImages" / f"{name}.jpg")
            write(root / "Annotations" / f"{name}.xml", voc_text(f"{name}.jpg", []))
        lists = {"train": "a", "val": "b", "trainval": "a\nb", "test": "c", "person_val": "b -1"}
        for split, text in lists.items():
            write(root / "ImageSets" / "Main" / f"{split}.txt", text)
        dataset = load_dataset(tmp_path)
        assert (names(dataset.for_training()), names(dataset.for_evaluation())) == (
            ["a.jpg"],
            ["c.jpg"],
        )
        assert names(load_dataset(root / "ImageSets" / "Main" / "trainval.txt")) == [
            "a.jpg",
            "b.jpg",
        ]

    def test_bad_files_are_named(self, tmp_path):
        picture(tmp_path / "a.jpg")
        write(tmp_path / "a.xml", voc_text("a.jpg", ["<object><name>person</name></object>"]))
        refused(tmp_path, "a.xml: object 1: <bndbox> is missing")
        write(tmp_path / "a.xml", "<annotation>\n<object>")
        refused(tmp_path, "a.xml: not valid XML.*line 2")


class TestYolo:
    @pytest.mark.parametrize(
        ("line", "box"),
        [
            (f"0.0\t{YOLO_BOX} 0.98", BOX),
            ("0 0,125 0,55 0,15 0,7", BOX),
            ("0 0.125 0.5 0.15 1.0025", [10, 0, 40, 100]),
            ("0 0.05 0.5 0.1 0.2 0.2 0.9", BOX),  # an outline
        ],
    )
    def test_lines(self, tmp_path, line, box):
        picture(tmp_path / "a.jpg")
        picture(tmp_path / "background.jpg")
        write(tmp_path / "a.txt", line)
        assert people(load_dataset(tmp_path)) == [[box], []]

    @pytest.mark.parametrize(
        ("line", "message"),
        [
            ("0 25 55 30 70", "fractions"),
            ("0 0.1 0.2", "expected a class"),
            (f"2 {YOLO_BOX}", "number 2"),
        ],
    )
    def test_bad_lines_are_named(self, tmp_path, line, message):
        picture(tmp_path / "a.jpg")
        write(tmp_path / "classes.txt", "car\nperson")
        write(tmp_path / "a.txt", f"1 {YOLO_BOX}\n{line}")
        refused(tmp_path, f"a.txt:2: .*{message}")

    @pytest.mark.parametrize(
        ("layout", "description"),
        [
            ("{kind}/{split}", "train: images/train\nval: images/val\ntest:\nnames: [car, person]"),
            (
                "{kind}/{split}",
                "path: /gone/set\ntrain: [images/train]\nval: val.txt\nnames: {0: car, 1: person}",
            ),
            ("{kind}/{split}", "names: [car, person]"),
            ("{split}/{kind}", "train: ../train/images\nval: ../val/images\nnames: [car, person]"),
        ],
    )
    def test_descriptions(self, tmp_path, layout, description):
        for split in "train", "val":
            images = tmp_path / layout.format(kind="images", split=split)
            picture(images / f"{split}.jpg")
            labels = tmp_path / layout.format(kind="labels", split=split)
            write(labels / f"{split}.txt", f"1 {YOLO_BOX}\n0 0.5 0.5 0.1 0.1")
        write(tmp_path / "val.txt", "./images/val/val.jpg")
        for path in write(tmp_path / "data.yaml", description), tmp_path:
            root = load_dataset(path)
            assert (people(root), root.problems) == ([[BOX], [BOX]], ())
            assert (names(root.for_training()), names(root.for_evaluation())) == (
                ["train.jpg"],
                ["val.jpg"],
            )
        assert people(load_dataset(images)) == people(load_dataset(labels)) == [[BOX]]

    def test_unnamed_classes(self, tmp_path):
        picture(tmp_path / "a.jpg")
        write(tmp_path / "a.txt", f"3 {YOLO_BOX}\n0 0.5 0.5 0.1 0.2")
        assert "0 is taken as person" in load_dataset(tmp_path).problems[0]
        assert people(load_dataset(tmp_path, person_names="3")) == [[BOX]]

    def test_an_unlabelled_split_is_not_taken_for_background(self, tmp_path):
        picture(tmp_path / "images" / "train" / "a.jpg")
        picture(tmp_path / "images" / "test" / "b.jpg")
        write(tmp_path / "labels" / "train" / "a.txt", f"0 {YOLO_BOX}")
        dataset = load_dataset(tmp_path)
        assert names(dataset) == ["a.jpg"]
        assert "has no label files" in dataset.problems[0]

    def test_validation_that_repeats_training_is_reported(self, tmp_path):
        picture(tmp_path / "images" / "a.jpg")
        write(tmp_path / "labels" / "a.txt", f"0 {YOLO_BOX}")
        write(tmp_path / "data.yaml", "train: images\nval: images\nnames: [person]")
        dataset = load_dataset(tmp_path)
        assert people(dataset) == [[BOX]]
        assert "left out of val" in dataset.problems[0]


class TestCsv:
    @pytest.mark.parametrize(
        "text",
        [
            "filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,200,100,person,10,20,40,90",
            "Labels\n\nImage;X;Y;Width (px);Height (px);\n;;;;\na.jpg;10,0;20;30;70;",
            "sep=;\nFile Name;X_Min;Y_Min;X_Max;Y_Max\n a.jpg ; 10 ; 20 ; 40 ; 90",
            "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name\nPerson.,10,20,30,70,a.jpg",
            "path\tx0\ty0\tx1\ty1\n/elsewhere/a.jpg\t10\t20\t40\t90",
            "image,x_center,y_center,w,h\na.jpg,25,55,30,70",
            "ImageID,XMin,XMax,YMin,YMax\na,0.05,0.2,0.2,0.9",
        ],
    )
    def test_spellings(self, tmp_path, text):
        picture(tmp_path / "images" / "a.jpg")
        write(tmp_path / "boxes.csv", text)
        write(tmp_path / "results.csv", "image,x,y,w,h,score\na.jpg,1,1,30,70,0.5")
        assert people(load_dataset(tmp_path)) == [[BOX]]

    def test_flags_and_splits(self, tmp_path):
        picture(tmp_path / "a.jpg")
        picture(tmp_path / "b.jpg")
        text = (
            "image,x,y,w,h,Difficult,split\na.jpg,10,20,30,70,TRUE,train\nb.jpg,10,20,30,70,,test"
        )
        root = load_dataset(write(tmp_path / "boxes.csv", text))
        assert ignored(root.for_training()) == people(root.for_evaluation()) == [[BOX]]

    @pytest.mark.parametrize(
        ("text", "message"),
        [
            ("a.jpg,10,20,40,90", "no header"),
            ("image;x;y;w;h\na.jpg;1,204;5;30;70", "thousands or decimals"),
            ("Title\nimage,x,y,w,h\n\na.jpg,10,20,,70", "csv:4: expected a number"),
            ("image,x,y,w,h\na.jpg,10,5,20,30,70", "csv:2: has 6 values"),
        ],
    )
    def test_bad_tables_are_named(self, tmp_path, text, message):
        picture(tmp_path / "a.jpg")
        refused(write(tmp_path / "boxes.csv", text), message)


class TestCrops:
    @pytest.mark.parametrize(
        ("size", "tall"), [((64, 128), 96), ((70, 134), 96), ((96, 160), 96), ((32, 64), 48)]
    )
    def test_the_person_is_centred(self, tmp_path, size, tall):
        picture(tmp_path / "pos" / "a.png", size)
        picture(tmp_path / "neg" / "b.png")
        negative, positive = load_dataset(tmp_path).samples
        ((x0, y0, x1, y1),) = positive.people
        np.testing.assert_allclose([x0 + x1, y0 + y1, y1 - y0, x1 - x0], [*size, tall, 0.41 * tall])
        assert (positive.exhaustive, negative.exhaustive, len(negative.people)) == (False, True, 0)

    def test_whole_photographs_are_not_taken_for_crops(self, tmp_path):
        picture(tmp_path / "pos" / "a.png")
        refused(tmp_path, "a.png: is 200x100")
