"""The settings for what a loan earns and loses."""

from fairdesk.gui.form import Form


class MoneyPanel(Form):
    def build(self) -> None:
        tr = self.translator.tr
        advice = tr("A default usually loses 5 to 20 times what a repaid loan earns.")
        self.note(lambda: advice if self.get("outcome") and not self.get("money", "loss") else "")
        self.note(lambda: "" if self._has_amounts() else tr("Money needs an outcome column."))

        def has_money() -> object:
            return self.get("outcome") or self.get("money", "gain") or self.get("money", "loss")

        tip = tr("A sum such as €900, a share of the amount such as 10 %, or a column.")
        for title, key, hint in (
            (tr("A repaid loan earns"), "gain", tr("such as 900, or 10 %")),
            (tr("A default loses"), "loss", tr("such as 7,500, or 60 %")),
        ):
            self.number_or_column(title, ("money", key), hint=hint, tip=tip, visible=has_money)
        tip = tr("Multiplies the gain and the loss of each loan, and turns a gap in price into money.")
        self.column(tr("Times amount"), ("money", "amount"), "number", tip=tip, visible=self._has_amounts)
        tip = tr("With it, a sum of money is given for a year. Without it, per 1,000 applications.")
        self.number(tr("Applications a year"), ("money", "applications_per_year"), tip=tip, visible=self._has_amounts)
        self.line(tr("Currency"), ("money", "currency"), hint=tr("such as EUR"), visible=lambda: self.get("money"))

    def _has_amounts(self) -> bool:
        return bool(self.get("outcome") or self.get("money") or self.get("existing", "price"))
