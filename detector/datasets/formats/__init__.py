"""One module per label format. Each has:

NAME
find(path)              the label files or folders of this format that `path` stands for, if any
read(source, reading)   the entries of one of those
"""
