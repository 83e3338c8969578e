from types import SimpleNamespace

from playwright.sync_api import expect

from challenge.web.staff.experiments.charts import build_activity_chart
from challenge.web.templatetags.hintwise import render_chart


def test_single_week_chart_renders_without_warning(page):
    experiment = SimpleNamespace(arm_names=["No hints", "Adaptive hints"])
    arms = [SimpleNamespace(analysed=10, active_by_week=[active_count]) for active_count in (4, 7)]
    chart_html = render_chart(
        build_activity_chart(experiment, SimpleNamespace(arms=arms)), "Active students"
    )
    page.goto("/sign-in/")
    page.locator("main").evaluate("(main, html) => main.innerHTML = html", chart_html)
    page.add_script_tag(url="/static/charts.js", type="module")
    expect(page.locator("figure.chart circle")).to_have_count(2)
    expect(page.locator("figure.chart")).not_to_contain_text("⚠")
