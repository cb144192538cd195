"""Kinds of file that people bring and inkapp does not read, so that it can say which they are."""

from pathlib import PurePath

_CONVERT, _UNPACK = "Convert it to PNG or TIFF", "Unpack it, and give its folder"
_KINDS = {
    ".dcm .dicom .ima": ("DICOM", _CONVERT),
    ".nii .nii.gz .nrrd .mha .mhd": ("a medical volume", "Save its slices as PNG or TIFF"),
    ".svs .ndpi .mrxs .czi .nd2 .lif": ("a microscope's own format", _CONVERT),
    ".arw .cr2 .cr3 .dng .nef .orf .raf .rw2": ("a camera's raw format", "Develop it to JPEG"),
    ".jxl": ("JPEG XL", _CONVERT),
    ".jp2 .j2k .jpx": ("JPEG 2000", _CONVERT),
    ".pbm .pgm .ppm .pnm": ("Netpbm", _CONVERT),
    ".exr .hdr .tga .ico .eps .emf .wmf .djvu": ("another format of picture", _CONVERT),
    ".psd .xcf .kra .procreate .ai": ("a painting program's document", _CONVERT),
    ".mp4 .m4v .mov .avi .mkv .webm .mpg .wmv": ("video", "Save its frames as pictures"),
    ".doc .docx .odt .ppt .pptx .odp .one": ("an office document", "Save it as PDF"),
    ".xls .xlsx .ods .numbers": ("a workbook", "Save it as CSV UTF-8"),
    ".tar .tgz .tar.gz .tar.bz2 .tar.xz .7z .rar": ("an archive other than zip", _UNPACK),
    ".npy .npz .mat .h5 .hdf5": ("a file of arrays", _CONVERT),
    ".parquet .arrow .tfrecord .tfrecords": ("a table of records", "Save it as COCO or YOLO"),
    ".rm .isf .will .goodnotes .note": ("a note app's own format", "Save it as SVG or PDF"),
}


def why_unsupported(path: PurePath) -> str | None:
    """Give the cause and the remedy, if the file's name shows it to be of such a kind."""
    for suffixes, (kind, advice) in _KINDS.items():
        if path.name.lower().endswith(tuple(suffixes.split())):
            return f"it is {kind}, which inkapp does not read. {advice}."
    return None
