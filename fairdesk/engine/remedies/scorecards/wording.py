"""The English wording of the messages of `scorecards`, by key."""

WORDING = {
    "task.scorecards": "Learning a scorecard for each limit",
    "task.searching_scorecards": "Trying scorecards on fewer inputs and bins",
    "change.card_as_it_is": "Your own points table, with no point moved.",
    "change.card_ordinary": "The ordinary scorecard, which needed no change for this limit.",
    "change.card_moved": "Your own points table, with {points:number:point|points} moved in {bins:bin|bins}.",
    "change.card_learnt": "The ordinary scorecard, with its points moved to meet the limit.",
    "change.card": "All the inputs and bins",
    "change.cutoff_at": "cut-off {cutoff:exact}",
    "card.free_keeps": "A card that need not be monotone would keep {free:percent} of the revenue on the rows that "
    "choose, against {monotone:percent}.",
    "card.free_meets": "No monotone card was found within the limit. One that need not be monotone would keep "
    "{free:percent} of the revenue on the rows that choose.",
}
