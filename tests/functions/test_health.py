import json

from functions.health import app as health
from tests.fakes.template import resources

DAY = 86400
ALARM = resources("AWS::CloudWatch::Alarm")["OverdueAlarm"]


def test_a_good_token_makes_no_noise(invoke, aws, gmail):
    assert invoke({}, function=health)["healthy"]
    assert gmail.units == 1 and not aws.alerts()


def test_a_dead_token_alerts_with_its_remedy(invoke, aws, gmail):
    gmail.refresh_token = "another"
    assert invoke({}, function=health)["error"]["type"] == "INVALID_REFRESH_TOKEN"
    (alert,) = aws.alerts()
    assert "newsdigest auth --stack newsdigest" in alert and "Testing" in alert


def test_a_rate_limit_is_not_a_dead_token(invoke, aws, gmail):
    gmail.fail("profile", 403, "dailyLimitExceeded")
    assert invoke({}, function=health)["healthy"] and not aws.alerts()


def test_the_overdue_alarm_gets_the_age_of_the_last_weekly_run(invoke, clock, gmail, capsys):
    def reported():
        capsys.readouterr()
        invoke({}, function=health)
        (figures,) = [json.loads(line) for line in capsys.readouterr().out.splitlines() if '"_aws"' in line]
        (described,) = figures["_aws"]["CloudWatchMetrics"]
        assert described["Namespace"] == ALARM["Namespace"]
        assert [{"Name": name, "Value": figures[name]} for name in described["Dimensions"][0]] == ALARM["Dimensions"]
        return figures[ALARM["MetricName"]][0]

    assert reported() == 0
    clock.sleep(9 * DAY)
    assert reported() == 9  # a schedule that has never worked is overdue too
    invoke({})
    clock.sleep(3 * DAY)
    invoke({"mode": "cleanup"})
    invoke({"dryRun": True})
    gmail.refresh_token = "another"
    assert reported() == 3
