"""The lender's model as it is understood before any run."""

from contextlib import suppress

from fairdesk.engine.audit.own_model import examine_model
from fairdesk.engine.base import FairDeskError, Progress
from fairdesk.engine.policies.models.own_model.file import OwnModel
from fairdesk.engine.portfolio.portfolio import rows_used
from fairdesk.engine.reading.table import Table
from fairdesk.session.draft import Draft


def check_model(draft: Draft, table: Table, progress: Progress) -> OwnModel:
    """Other settings may still be incomplete: it then goes by all the rows, and by no outcome."""
    try:
        study = (draft if draft.get(("outcome", "good")) else draft.set(("outcome",), None)).as_written()
        with suppress(FairDeskError):
            table = rows_used(study, table)
        return examine_model(study, table, None, progress.check)
    except FairDeskError as error:
        return OwnModel(problem=error)
