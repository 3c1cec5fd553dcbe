"""CSV, against hand-worked boxes. Pictures are 200x100."""

import pytest

from detector import load_dataset
from tests.datasets.writers import (
    BOX,
    ignored,
    people,
    picture,
    refused,
    write,
)


@pytest.mark.parametrize(
    "text",
    [
        "filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,200,100,person,10,20,40,90",
        "Labels\n\nImage;X;Y;Width (px);Height (px);\n;;;;\na.jpg;10,0;20;30;70;",
        "sep=;\nFile Name;X_Min;Y_Min;X_Max;Y_Max\n a.jpg ; 10 ; 20 ; 40 ; 90",
        "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name\nPerson.,10,20,30,70,a.jpg",
        "path\tx0\ty0\tx1\ty1\n/elsewhere/a.jpg\t10\t20\t40\t90",
        "Labels\na.jpg;10,0;20;40;90;person;",
        "image,x_center,y_center,w,h\na.jpg,25,55,30,70",
        "ImageID,XMin,XMax,YMin,YMax\na,0.05,0.2,0.2,0.9",
    ],
)
def test_spellings(tmp_path, text):
    picture(tmp_path / "images" / "a.jpg")
    write(tmp_path / "boxes.csv", text)
    write(tmp_path / "results.csv", "image,x,y,w,h,score\na.jpg,1,1,30,70,0.5")
    assert people(load_dataset(tmp_path)) == [[BOX]]


def test_flags_and_splits(tmp_path):
    picture(tmp_path / "a.jpg")
    picture(tmp_path / "b.jpg")
    text = "image,x,y,w,h,Difficult,split\na.jpg,10,20,30,70,TRUE,train\nb.jpg,10,20,30,70,,test"
    root = load_dataset(write(tmp_path / "boxes.csv", text))
    assert ignored(root.for_training()) == people(root.for_evaluation()) == [[BOX]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.jpg,10,20,40,90", "no header"),
        ("pic,a,b,c,d,kind\na.jpg,10,20,30,70,person", "no header"),
        ("image,x,y,w,h,class\na.jpg,10,20,30,70,", "has no class"),
        ("image;x;y;w;h\na.jpg;1,204;5;30;70", "thousands or decimals"),
        ("Title\nimage,x,y,w,h\n\na.jpg,10,20,,70", "csv:4: expected a number"),
        ("image,x,y,w,h\na.jpg,10,5,20,30,70", "csv:2: has 6 values"),
    ],
)
def test_bad_tables_are_named(tmp_path, text, message):
    picture(tmp_path / "a.jpg")
    refused(write(tmp_path / "boxes.csv", text), message)
