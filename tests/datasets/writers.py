"""Small datasets on disk, written from each format's definition and not from its reader."""

import json
from hashlib import sha256

import pytest
from PIL import Image

from detector import DetectorError, load_dataset

BOX = [10, 20, 40, 90]
YOLO_BOX = "0.125 0.55 0.15 0.7"


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def picture(path, size=(200, 100), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = Image.new("L", size)
    image.putdata(sha256(bytes(path)).digest()[: size[0]])  # no two are the same, even as JPEG
    image.save(path, **options)
    return path


def people(dataset):
    return [sample.people.tolist() for sample in dataset.samples]


def ignored(dataset):
    return [sample.ignored.tolist() for sample in dataset.samples]


def names(dataset):
    return [sample.path.name for sample in dataset.samples]


def refused(path, message, **options):
    with pytest.raises(DetectorError, match=message):
        load_dataset(path, **options)


def parts(path):
    """The images of training and of evaluation."""
    root = load_dataset(path)
    return names(root.for_training()), names(root.for_evaluation())


def voc_object(box, name="person", more=""):
    tags = zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True)
    corners = "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags)
    return f"<object><name>{name}</name>{more}<bndbox>{corners}</bndbox></object>\n"


def voc_text(name, objects, size=(200, 100)):
    return (
        f"<annotation>\n<filename>{name}</filename>\n"
        f"<size><width>{size[0]}</width><height>{size[1]}</height></size>\n"
        f"{''.join(objects)}</annotation>\n"
    )


def coco_text(images, annotations, categories=((1, "person"),)):
    categories = [{"id": id, "name": name} for id, name in categories]
    return json.dumps({"images": images, "annotations": annotations, "categories": categories})


# Each writer takes {image file: boxes}, links the images into `root` and labels them there.


def _link(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(image)
    with Image.open(image) as opened:
        return opened.size


def as_coco(root, labelled):
    images, annotations = [], []
    for id, (image, boxes) in enumerate(labelled.items()):
        width, height = _link(image, root / "images" / image.name)
        images.append({"id": id, "file_name": image.name, "width": width, "height": height})
        annotations += [
            {"image_id": id, "category_id": 1, "bbox": [x0, y0, x1 - x0, y1 - y0]}
            for x0, y0, x1, y1 in boxes
        ]
    write(root / "annotations.json", coco_text(images, annotations))


def as_voc(root, labelled):
    for image, boxes in labelled.items():
        size = _link(image, root / "JPEGImages" / image.name)
        objects = [voc_object((x0 + 1, y0 + 1, x1, y1)) for x0, y0, x1, y1 in boxes]
        write(root / "Annotations" / f"{image.stem}.xml", voc_text(image.name, objects, size))


def as_yolo(root, labelled):
    for image, boxes in labelled.items():
        w, h = _link(image, root / "images" / image.name)
        rows = [
            f"0 {(x0 + x1) / 2 / w:.6f} {(y0 + y1) / 2 / h:.6f} "
            f"{(x1 - x0) / w:.6f} {(y1 - y0) / h:.6f}\n"
            for x0, y0, x1, y1 in boxes
        ]
        write(root / "labels" / f"{image.stem}.txt", "".join(rows))


def as_csv(root, labelled):
    rows = ["filename,xmin,ymin,xmax,ymax"]
    for image, boxes in labelled.items():
        _link(image, root / image.name)
        rows += [",".join(map(str, [image.name, *box])) for box in boxes or [[""] * 4]]
    write(root / "boxes.csv", "\n".join(rows))


def as_mot(root, labelled):
    rows = []
    for frame, (image, boxes) in enumerate(labelled.items(), 1):
        _link(image, root / "img1" / f"{frame:06}{image.suffix}")
        rows += [
            f"{frame},-1,{x0 + 1},{y0 + 1},{x1 - x0},{y1 - y0},1,1,1" for x0, y0, x1, y1 in boxes
        ]
    write(root / "gt" / "gt.txt", "\n".join(rows))


def as_inria(root, labelled, origin=0, folders=("pos", "annotations")):
    for image, boxes in labelled.items():
        width, height = _link(image, root / folders[0] / image.name)
        text = (
            f"Image size (X x Y x C) : {width} x {height} x 3\n"
            'Database : "Rhône"\n'
            f"Objects with ground truth : {len(boxes)} {{ }}\n"
            f"# Top left pixel co-ordinates : ({origin}, {origin})\n"
        )
        for count, (x0, y0, x1, y1) in enumerate(boxes, 1):
            text += (
                f'Center point on object {count} "PASperson" (X, Y) : (5, 5)\n'
                f'Bounding box for object {count} "PASperson" (Xmin, Ymin) - (Xmax, Ymax) : '
                f"({x0 + origin}, {y0 + origin}) - ({x1 + origin - 1}, {y1 + origin - 1})\n"
            )
        write(root / folders[1] / f"{image.stem}.txt", text, "latin-1")


def as_penn_fudan(root, labelled):
    as_inria(root, labelled, 1, ("PNGImages", "Annotation"))


def as_citypersons(root, labelled):
    as_coco(root, labelled)
    file = root / "annotations.json"
    write(file, file.read_text().replace("file_name", "im_name").replace("person", "pedestrian"))


def as_retinanet(root, labelled):
    rows = []
    for image, boxes in labelled.items():
        _link(image, root / "images" / image.name)
        cells = [[*box, "person"] for box in boxes] or [[""] * 5]
        rows += [",".join(map(str, [f"images/{image.name}", *each])) for each in cells]
    write(root / "boxes.csv", "\n".join(rows))


def cvat_box(box, more='label="person"'):
    return '<box {} xtl="{:.2f}" ytl="{:.2f}" xbr="{:.2f}" ybr="{:.2f}"/>\n'.format(more, *box)


def cvat_text(content):
    return f"<annotations>\n<version>1.1</version>\n{content}</annotations>\n"


def as_cvat(root, labelled):
    text = ""
    for id, (image, boxes) in enumerate(labelled.items()):
        width, height = _link(image, root / "images" / image.name)
        text += f'<image id="{id}" name="{image.name}" width="{width}" height="{height}">\n'
        text += "".join(map(cvat_box, boxes)) + "</image>\n"
    write(root / "annotations.xml", cvat_text(text))


def labelme_text(name, shapes, size=(200, 100)):
    image = {"imagePath": name, "imageData": None, "imageWidth": size[0], "imageHeight": size[1]}
    return json.dumps({"version": "5.5.0", "flags": {}, "shapes": shapes} | image, indent=2)


def as_labelme(root, labelled):
    for image, boxes in labelled.items():
        size = _link(image, root / image.name)
        shapes = [
            {"label": "person", "points": [box[:2], box[2:]], "shape_type": "rectangle"}
            for box in boxes
        ]
        write(root / f"{image.stem}.json", labelme_text(image.name, shapes, size))


def kitti_row(box, start="Pedestrian 0.00 0"):
    return f"{start} -0.20 {' '.join(map(str, box))} 1.89 0.48 1.20 1.84 1.47 8.41 0.01"


def as_kitti(root, labelled, folders=("image_2", "label_2")):
    for image, boxes in labelled.items():
        _link(image, root / folders[0] / image.name)
        write(root / folders[1] / f"{image.stem}.txt", "\n".join(map(kitti_row, boxes)))


def as_odgt(root, labelled):
    rows = []
    for image, boxes in labelled.items():
        _link(image, root / "Images" / image.name)
        sized = [[x0, y0, x1 - x0, y1 - y0] for x0, y0, x1, y1 in boxes]
        objects = [{"tag": "person", "fbox": box, "vbox": box, "extra": {}} for box in sized]
        rows.append(json.dumps({"ID": image.stem, "gtboxes": objects}))
    write(root / "annotation.odgt", "\n".join(rows))


WRITERS = [
    *(as_coco, as_voc, as_yolo, as_csv, as_mot, as_inria, as_penn_fudan),
    *(as_citypersons, as_retinanet, as_cvat, as_labelme, as_kitti, as_odgt),
]
