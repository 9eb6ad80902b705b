"""A project: a study with its results, the officer's choice and comments, and the later periods."""

from dataclasses import dataclass, field, replace

from fairdesk.engine.files import Inputs
from fairdesk.engine.project.period import Period
from fairdesk.engine.results import Results
from fairdesk.engine.study import Study
from fairdesk.engine.study.sources import files_read


@dataclass(frozen=True)
class Project:
    """`study` is the current settings, which may differ from those of `results`.

    `chosen` names the officer's policy, and `limit` its fairness limit: by default the tightest of the study's limits
    that it met on the tune rows. `comments` are the officer's own words, under any keys.
    """

    study: Study
    results: Results | None = None
    chosen: str | None = None
    comments: dict[str, str] = field(default_factory=dict)
    periods: tuple[Period, ...] = ()
    limit: float | None = None

    @property
    def inputs(self) -> Inputs:
        """The files that the settings name, and those that the results and the periods came from."""
        studies, sha256s = [self.study], [period.sha256 for period in self.periods]
        if self.results:
            studies.append(self.results.study)
            sha256s += [self.results.provenance.sha256, self.results.provenance.demographics_sha256]
        return Inputs(tuple(path for study in studies for path in files_read(study.model_dump())), tuple(sha256s))

    def with_period(self, period: Period) -> "Project":
        """A period that is measured again, such as once its outcomes are in, keeps its place."""
        by_label = {each.label: each for each in (*self.periods, period)}
        return replace(self, periods=tuple(by_label.values()))
