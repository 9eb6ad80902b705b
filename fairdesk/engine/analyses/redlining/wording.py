"""The English wording of the messages of `redlining`, by key."""

WORDING = {
    "tab.redlining": "Redlining",
    "report.redlining": "Does the lender serve minority neighbourhoods as its peers do?",
    "grid.redlining": "Redlining",
    "grid.redlining.about": "The odds that an application is from a minority tract, over those expected.",
    "grid.redlining.needs": "Redlining is tested once, by the tracts' race and ethnicity together.",
    "grid.direction.odds_ratio": "the expected odds",
    "brief.ask.redlining": "Order a review of the branches, marketing and loan officers that serve minority tracts.",
    "as.hundredths": "{value:hundredths}",
    "heading.year": "Year",
    "heading.compared": "Compared",
    "heading.records": "Records",
    "heading.own_share": "Its share",
    "heading.peers": "Peers",
    "heading.peer_share": "Their share",
    "heading.short_by": "Short by",
    "heading.short_by.about": "The records that the lender would have there at its peers' share, less its own.",
    "heading.examiner": "p-value",
    "heading.examiner.about": "That of the examiner's test, which compares the two shares.",
    "heading.after_mix": "Odds ratio",
    "heading.after_mix.about": (
        "The lender's odds over those expected from the other lenders' share within the same purpose, loan type, lien "
        "and occupancy."
    ),
    "heading.place": "Rank",
    "heading.place.about": "Its odds ratio's place from the lowest, among the lenders with 30 records or more.",
    "heading.tract": "Tract",
    "heading.minority": "Minority",
    "heading.applications": "Applications",
    "redlining.majority_minority": "majority-minority tracts",
    "redlining.high_minority": "tracts over 80% minority",
    "redlining.majority_black_hispanic": "majority Black or Hispanic tracts",
    "redlining.applications": "applications",
    "redlining.originations": "originations",
    "redlining.kind": "{records}, {tracts}",
    "redlining.all_years": "all years",
    "redlining.rank": "{rank} of {lenders}",
    "redlining.shortest": "The majority-minority tracts where the lender falls shortest",
    "redlining.scope": "The lender is {lender}, and its area is {area:listed}.",
    "redlining.screening": "This is a screening result: branches and marketing are not in the file.",
    "redlining.shares": (
        "The lender has {share:percent} of its {records} in {tracts}, and its peers {peer_share:percent}."
    ),
    "redlining.shares_wider": (
        "With the counties beside its area, the lender has {share:percent} of its {records} in {tracts}, and its peers"
        " {peer_share:percent}."
    ),
    "redlining.short": "That is {records:count} fewer than at their share (p-value {p:chance}).",
    "redlining.ahead": "That is {records:count} more than at their share (p-value {p:chance}).",
    "redlining.odds": "After product mix, the odds ratio is {odds}.",
    "redlining.is_material": "At 0.5 or less, this is a material sign of redlining risk.",
    "redlining.is_may_ask": "Above 0.5 this is not material, but an examiner may still ask about the shortfall.",
    "redlining.is_below_threshold": "There is no material shortfall.",
    "redlining.is_inconclusive": "These records neither show a material shortfall nor rule one out.",
    "redlining.flagged": (
        "The examiner's test flags {flagged:count} of this market's {lenders:lender|lenders} with 30 records or more, "
        "{below:count} of them downwards."
    ),
    "redlining.whole_market": "Where it has under three peers, the whole market stands in for them.",
    "redlining.beside": (
        "With the tracts beside its area ({counties:listed}), {share:percent} of the lender's applications are from "
        "majority-minority tracts, against {peer_share:percent} of its peers'. The odds ratio is {odds}: {finding}."
    ),
    "redlining.elsewhere": (
        "With the rest of the market file ({counties:listed}), {share:percent} of the lender's applications are from "
        "majority-minority tracts, against {peer_share:percent} of its peers'. The odds ratio is {odds}: {finding}. "
        "Add the tracts' shapes to test only the counties beside its area."
    ),
    "redlining.untested": "Redlining could not be tested. {reason}",
    "redlining.noted": "On redlining: {notes}",
    "redlining.reason.no_records": "The lender has no such record in the area.",
    "redlining.reason.no_others": (
        "No other lender has such a record in the area, in one of the years. Name a wider area."
    ),
    "redlining.reason.none": (
        "The other lenders have no like record in {tracts}: the area may have none. Name a wider area."
    ),
    "redlining.reason.all": (
        "The other lenders' like records are all in {tracts}: the area may have no others. Name a wider area."
    ),
    "redlining.reason.unbounded": (
        "All of the lender's records are in those tracts, so its odds ratio has only a low end."
    ),
    "redlining.reason.unlisted": (
        "The file of tracts lacks over a tenth of these. Give one of the same state and census."
    ),
    "redlining.get_market": (
        "Redlining needs all lenders' HMDA records for your counties. Download them from the CFPB's Data Browser, and "
        "add them as the market file."
    ),
    "redlining.get_shapes": (
        "For the map, download your state's cartographic boundary file of {census} census tracts from the Census "
        "Bureau (cb_{census}_…_500k.zip), and add it as the tracts' shapes."
    ),
    "redlining.missing": "{file} was not found. Name it again among the redlining settings.",
    "redlining.lacks": (
        "{file} lacks {columns:quoted}. Give a file that has every such column, as the CFPB's Data Browser exports a "
        "market."
    ),
    "redlining.bad_tracts": (
        "{file} was not used: it must give each tract one percentage, from 0 to 100, and no fraction of 1."
    ),
    "redlining.which_lender": (
        "It needs the LEI of one lender. Give it among the redlining settings, or keep the data to one lender."
    ),
    "redlining.one_lender": "The market file has no application but those of {lender}. Download all lenders' records.",
    "redlining.no_lender": "No application of {lender} was found. Check the LEI, and the market file's counties.",
    "redlining.other_years": (
        "The lender's records are of {own:listed}, and the market's of {market:listed}. Download the market for the "
        "same years."
    ),
    "redlining.unknown_area": (
        "The area names {places:quoted}, in no county of the market file. A county has 5 digits, and a tract 11."
    ),
    "redlining.none_in_area": (
        "The lender has no application in a tract of the area and of the market file. Check both."
    ),
    "redlining.unknown_peers": "The market file has no lender {lenders:quoted}. Check the peers' LEIs.",
    "redlining.stands_in": (
        "The lender's own file ({own:application|applications}) stands in for its {listed:count} in the market file."
    ),
    "redlining.not_listed": (
        "The market file has no application of {lender}, whose own file is used. Check that it is not there under "
        "another LEI."
    ),
    "redlining.without_fields": "Records are not told apart by {columns:quoted}, which a file lacks.",
    "redlining.some_actions": (
        "The records hold only some actions taken ({actions:listed}), so all lenders are tested on those."
    ),
    "redlining.left_out.year": (
        "Left out for a year that only one side has: {own:count} of the lender's applications and {others:count} of "
        "the others'."
    ),
    "redlining.left_out.tract": (
        "Left out for having no tract: {own:count} of the lender's applications and {others:count} of the others'."
    ),
    "redlining.left_out.market": (
        "Left out for a tract whose minority population is not in the market file: {own:count} of the lender's "
        "applications and {others:count} of the others'."
    ),
    "redlining.unlisted_tracts": (
        "The test of Black or Hispanic tracts leaves out {rows:application|applications}, whose tract or census the "
        "file of tracts lacks."
    ),
    "redlining.no_shapes": (
        "{file} holds no shapes of tracts. Give a zipped shapefile or GeoJSON with a GEOID for each tract."
    ),
    "redlining.other_state": "{file} has no tract of the area's counties. Download the shapes of the area's state.",
    "redlining.other_census": (
        "{file} has only {found:count} of the area's {tracts:count} tracts, so it is of another census. Records of "
        "2022 or later need the tracts of 2020, and earlier ones those of 2010."
    ),
    "redlining.undrawn": "The map lacks {tracts:tract|tracts} of the area, not found in {file}.",
}
