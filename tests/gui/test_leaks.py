from tests.engine.lender import loans


def test_a_column_that_was_kept_out_is_let_back_in_by_its_role(user, tmp_path):
    frame = loans(500)
    user.open_study(tmp_path, "audit", frame.assign(rate=frame.debt.where(frame.granted == "yes")))

    def role():
        return next(each.role for each in user.state.results.provenance.columns if each.name == "rate")

    assert role() == "after_decision"
    page = user.page("data")
    page.columns.selectRow(len(frame.columns))
    user.pick("Role", "input")
    user.run()
    assert (role(), user.state.results.study.model.allow) == ("input", ("rate",))
