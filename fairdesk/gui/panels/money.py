"""The settings for what a loan earns and loses."""

from fairdesk.gui.form import Form


def add_gain_and_loss(form: Form) -> None:
    tr = form.translator.tr

    def has_money() -> object:
        return form.get("outcome") or form.get("money", "gain") or form.get("money", "loss")

    tip = tr("A sum such as €900, a share of the amount such as 10 %, or a column.")
    for title, key, hint in (
        (tr("A repaid loan earns"), "gain", tr("such as 900")),
        (tr("A default loses"), "loss", tr("such as 7,500")),
    ):
        form.number_or_column(title, ("money", key), hint=hint, tip=tip, visible=has_money)


class MoneyPanel(Form):
    def build(self) -> None:
        tr = self.translator.tr
        self.note(lambda: "" if self._has_amounts() else tr("Money needs an outcome column."))
        tip = tr("Multiplies the gain and the loss of each loan, and turns a gap in price into money.")
        self.column(tr("Times amount"), ("money", "amount"), "number", tip=tip, visible=self._has_amounts)
        tip = tr("With it, a sum of money is given for a year. Without it, per 1,000 applications.")
        self.number(tr("Applications a year"), ("money", "applications_per_year"), tip=tip, visible=self._has_amounts)
        self.line(tr("Currency"), ("money", "currency"), hint=tr("such as EUR"), visible=lambda: self.get("money"))

    def _has_amounts(self) -> bool:
        return bool(self.get("outcome") or self.get("money") or self.get("existing", "price"))
