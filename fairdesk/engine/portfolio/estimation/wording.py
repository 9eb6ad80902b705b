"""The English wording of the messages of `estimation`, by key."""

WORDING = {
    "names.in_full": 'The column "{column}" holds a full name in {rows:row|rows}, from which the surname is taken.',
    "names.companies": "{rows:row|rows} {rows::has|have} the name of a company or a trust, and so no estimated group.",
    "names.blank": 'The column "{column}" is blank in {rows:row|rows}. The estimate uses what else there is.',
    "names.few_listed": 'Only {share:percent} of the names in "{column}" are in the Census table, where about 90% is '
    "usual. Check that it is the right column.",
    "names.nulls": 'The column "{column}" has NULL or NAN in {rows:row|rows}. They are read as names. If they stand '
    "for blanks, list them as missing values.",
    "names.swapped": 'Most names in "{column}" are commoner as first names than as surnames. If the two columns are '
    "swapped, the estimate is wrong.",
    "mix.unknown": 'Names cannot tell how many of your applicants are Black, so the intervals by "{attribute}" allow '
    'for a wide range. Knowing your mix would narrow them: give its "shares", or read them from your HMDA register.',
    "mix.disagrees": 'The estimate of "{attribute}" disagrees with what applicants declared, beyond chance, and was '
    "corrected on those rows. {counts}",
    "mix.counts": 'Of {rows:count} who declared, {found:percent} are "{group}", where names and places give '
    "{expected:percent}.",
    "places.form.block_group": "a block group, which has 12 digits with its state, county and tract",
    "places.form.tract": "a tract, which has 11 digits with its state and county",
    "places.form.zip": "a ZIP code, which has 5 digits or 9",
    "places.rounded": 'In {rows:row|rows}, the column "{column}" has been rounded by a spreadsheet, as in '
    "1.11303E+09, and is not used. Export it again as text.",
    "places.unreadable": 'In {rows:row|rows}, the column "{column}" does not hold {form}. The estimate uses what '
    "else there is.",
    "places.territory": 'In {rows:row|rows}, the column "{column}" is in Puerto Rico or another territory, which the '
    "tables do not cover. The estimate uses the name alone.",
    "places.unlisted": 'In {rows:row|rows}, the column "{column}" holds a code that the table of places lacks. The '
    "estimate uses what else there is.",
    "places.other_census": 'Only {share:percent} of the codes in "{column}" are of the 2020 Census, so they seem to '
    "be those of 2010. Geocode the addresses again, add the ZIP code, or give your own table of 2010 places.",
    "places.own_headings": "{file} must have a column of places, headed one of {levels:quoted}, and the people of "
    "each place under {races:quoted}.",
    "places.own_level": '{file} is a table by "{level}", and the attribute names no such column. Name one, or leave '
    "the table out.",
    "places.own_codes": "{file}: in {rows:row|rows}, the place is not {form}.",
    "places.own_twice": "{file} lists a place more than once. Give each place one row.",
    "places.own_empty": "{file} has no inhabited place in the states or the District of Columbia.",
    "places.own_people": '{file}: the column "{column}" must hold a number of people, 0 or more, in every row.',
    "places.blank": 'The column "{column}" is blank in {rows:row|rows}. The estimate uses what else there is.',
    "quality.declared": "{share:percent} declared their group",
    "quality.probabilities": "{share:percent} have probabilities",
    "quality.surname": "{share:percent} use a listed surname",
    "quality.first_name": "{share:percent} use a listed first name",
    "quality.place": "{share:percent} use a known place",
    "quality.none": "{share:percent} are unknown",
}

WARNINGS = {"mix.unknown": ("unknown_mix", "limitation"), "mix.disagrees": ("declared_disagree", "limitation")}
