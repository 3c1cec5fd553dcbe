import pytest

from detector import load_dataset, train
from tests.training.streets import CONFIG, streets


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    return streets(tmp_path_factory.mktemp("seen"), range(4))


@pytest.fixture(scope="session")
def seen(folders):
    return load_dataset(*folders)


@pytest.fixture(scope="session")
def unseen(tmp_path_factory):
    return load_dataset(*streets(tmp_path_factory.mktemp("unseen"), [20, 21]))


@pytest.fixture(scope="session")
def model(seen):
    return train(seen, CONFIG, threads=1)
