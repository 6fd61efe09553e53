"""Whole jobs, which are done alike on the server and on the static site."""

import json

from dsep.wording import number, percent

HOSTILE = "<img src=x onerror=alert(1)> $x$ \"'&amp;</script>"


def from_nothing_to_a_field_guide(tab):
    """Draw, ask, state beliefs, add evidence, plan, and record a finding, by mouse."""
    tab.press("Draw a theory").name("Aid")
    x, y = tab.middle("Aid")
    tab.pull("Aid", (x + 210, y)).name("Schools built")
    tab.pull("Schools built", (x + 440, y)).name("Enrolment")
    tab.page.mouse.dblclick(x + 210, y - 130)
    tab.name("War")
    tab.pull("War", tab.middle("Enrolment"))
    tab.press("Ask the question").choose("Which cause are you asking about?", "Aid")
    tab.choose("Which outcome?", "Enrolment")
    tab.page.locator(".arrow[data-cause=War] .sign").click()
    tab.press("− lowers")
    assert tab.ranking() == [("Schools built", "6.25%", "1"), ("War", "2.47%", "1")]

    tab.select("Schools built").press("Chances").fill("Aid: no", "20%").fill("Aid: yes", "0,9")
    assert "raises it 70% · no effect 30%" in tab.text(".implied")
    tab.press("Add evidence about it").fill("item1: name", "minutes")
    tab.fill("minutes: label", HOSTILE).fill("minutes: sensitivity", "0.6 to 0.8")
    tab.press("Add an item").choose("item1: about", "Aid raised Schools built")
    tab.press("Add a trip").press("More").choose("Trip", "trip1").fill("trip1: name", "capital")
    tab.press("Findings").choose("The clue looked for", "War").press("no")
    tab.fill("War: note", "Box 12").fill("War: date", "2027-03-01")
    tab.press("Plan for a budget").fill("Budget left", "3")
    guide = tab.download("Field guide").decode()
    assert "Look for" in guide
    assert "&lt;img src=x" in guide
    assert "<img src=x" not in guide


def agrees_with_the_command_line(tab, cli, file):
    """The page's figures, after the job above, against those of the commands on `file`."""
    plan = json.loads(cli("plan", file, "--budget", 3, "--format", "json").out)
    assert plan["recommendation"] in tab.text(".plan")
    assert " ".join(cli("trace", file).out.split("\n\n")[0].split()) in tab.text(".page")
    ranking = json.loads(cli("rank", file, "--format", "json").out)
    shown = tab.press("What to look for").ranking()
    figures = [(percent(row["learning"]), number(row["cost"])) for row in ranking["rows"]]
    assert [row[1:] for row in shown] == figures
    assert {row[0] for row in shown} == {"item1", f"{HOSTILE} (minutes)"}
    assert tab.text(".answer strong") == number(ranking["value"])
