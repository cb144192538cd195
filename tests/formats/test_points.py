import numpy as np
import pytest

from inkapp.errors import InkappError
from inkapp.formats.points import parse_points, serialise_labelled


@pytest.mark.parametrize(
    "data",
    [
        b"x,y\n1.5,-2\n1000,4.25\n",
        b"1.5,-2\r1e3,4.25",
        b"1,5;-2\r\n1000;4,25\r\n",
        b"X;Y;\r\n1,5;-2;\r\n;;\r\n1.000;4,25;\r\n",
        b'x,y\n"1,5",-2\n1000,"4,25"\n',
        b'x,y\n1.5,-2\n"1,000.00",4.25\n',
        b"sep=|\nx|y\n1.5|-2\n1000|4.25\n",
        b"  1.5   -2\n1000  4.25\n",
        b"1.5, -2\n1000, 4.25\n",
        b"Survey,2024,3\n\nid,Y (mm),truth,X (mm)\n1,-2,1,1.5\n2,4.25,0,1000\n",
        b"name,east,north,truth\na,1.5,-2,1\nb,1000,4.25,1\n",
        "x\ty\n1.5\t\N{MINUS SIGN}2\n1000\t4.25\n".encode("utf-16"),
        "x,y\n1.5,-2\n1000,4.25\n".encode("utf-8-sig"),
        "Höhe;x;y\né;1,5;-2\n;1 000;4,25\n".encode(),
        b'"x" "y"\n"1" 1.5 -2\n"2" 1000 4.25\n',
        b'"east","north"\n"7",1.5,-2\n"9",1000,4.25\n',
    ],
)
def test_every_spelling_gives_the_same_points(data):
    assert parse_points(data).points.tolist() == [[1.5, -2], [1000, 4.25]]


def test_matches_are_read_by_their_names():
    assert parse_points(b"x1,x2,Y_1,y2,id\n1,3,2,4,9\n").points.tolist() == [[1, 2, 3, 4]]


def test_a_row_without_a_coordinate_keeps_its_place():
    points = parse_points(b"x,y\n1,\n2,3\n#N/A,4\n").points
    np.testing.assert_array_equal(points, [[1, np.nan], [2, 3], [np.nan, 4]])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no points"),
        (b"id,x,y\n1,2,3\nTotal,2,3\n", "Line 3 is a summary"),
        (b"x,y\n", "no points"),
        (b"PK\3\4\0\0", "not CSV"),
        (b"1,2,3\n4,5,6\n", "3 columns"),
        (b"x,y,x\n1,2,3\n", "Several columns"),
        (b"x,y\n1,5,2,5\n", "decimal commas"),
        (b"x;y\n1,234;5\n", "Line 2 has 1,234"),
        (b"x,y\n1,2\n\n3,four\n", "Line 4 has 'four'"),
        (b"x;y\n1,5;2.5\n", "Line 2 has '2.5'"),
    ],
)
def test_a_message_names_the_cause(data, cause):
    with pytest.raises(InkappError, match=cause):
        parse_points(data)


def test_copied_cells_stay_text_and_numbers_stay_numbers():
    table = parse_points(b"x,y,label,@note\n-1.5,+2,007,=1+1\n")
    written = serialise_labelled(table, [3])
    assert written == b"x,y,input_label,'@note,label\n-1.5,+2,007,'=1+1,3\n"


def test_a_table_without_a_header_gains_one():
    assert serialise_labelled(parse_points(b"1,2\n"), [0]) == b"x,y,label\n1,2,0\n"


@pytest.mark.parametrize("encoding", ["gbk", "shift_jis"])
def test_text_in_another_encoding_is_refused(encoding):
    with pytest.raises(InkappError, match="Line 2 is not UTF-8"):
        parse_points("name,x,y\n点,1,2\n".encode(encoding))


@pytest.mark.parametrize("data", [b"x y\n1 0.25 0.5\n2 3.5 1.5\n", b"x y kind\n1 2 3 a\n2 4 5 b\n"])
def test_rows_longer_than_their_header_are_refused(data):
    with pytest.raises(InkappError, match="more cells than the header"):
        parse_points(data)
