"""CrowdHuman's odgt, against hand-worked boxes. Pictures are 200x100."""

import json

from detector import load_dataset
from tests.datasets.writers import (
    BOX,
    ignored,
    names,
    people,
    picture,
    write,
)


def test_masks_flags_and_hidden_people_are_ignore_regions(tmp_path):
    person = {"tag": "person", "fbox": [10, 20, 30, 70], "vbox": [10, 20, 30, 35], "hbox": [9] * 4}
    changes = {}, {"tag": "mask"}, {"extra": {"ignore": 1}}, {"vbox": [10, 20, 30, 34]}
    for split in "train", "val":
        picture(tmp_path / "Images" / f"273271,{split}.jpg")
        line = {"ID": f"273271,{split}", "gtboxes": [person | change for change in changes]}
        write(tmp_path / f"annotation_{split}.odgt", json.dumps(line))
    dataset = load_dataset(tmp_path).for_evaluation()
    assert names(dataset) == ["273271,val.jpg"]
    assert (people(dataset), ignored(dataset)) == ([[BOX]], [[BOX] * 3])
