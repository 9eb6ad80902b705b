"""The first reading of a data file that comes with no study."""

from fairdesk.engine.data.hmda_study import HmdaFile
from fairdesk.engine.data.reading.hmda.layouts import may_be_hmda
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.progress import Progress
from fairdesk.engine.session.data_profile import DataProfile, profile_data
from fairdesk.engine.session.draft import Draft


def read_new_file(draft: Draft, progress: Progress) -> DataProfile | HmdaFile:
    """An HMDA register has lines of two lengths, so it may be no table until it is read as HMDA."""
    path = draft.reading().data.file
    try:
        found = profile_data(draft, None, progress)
    except FairDeskError:
        if hmda := HmdaFile.read(path, progress, isolated=True):
            return hmda
        raise
    return (may_be_hmda(found.table) and HmdaFile.read(path, progress, isolated=True)) or found
