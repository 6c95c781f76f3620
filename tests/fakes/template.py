"""Read template.yaml as CloudFormation would, so that tests need no second copy of anything in it."""

import re
from functools import cache
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
STACK, REGION, ACCOUNT = "newsdigest", "us-east-1", "123456789012"
ARNS = {
    "AWS::DynamoDB::Table": "arn:aws:dynamodb:{place}:table/{name}",
    "AWS::S3::Bucket": "arn:aws:s3:::{name}",
    "AWS::SNS::Topic": "arn:aws:sns:{place}:{name}",
    "AWS::Serverless::StateMachine": "arn:aws:states:{place}:stateMachine:{name}",
    "AWS::Serverless::Function": "arn:aws:lambda:{place}:function:{name}",
}
REFERRED_TO_BY_ARN = ("AWS::SNS::Topic", "AWS::Serverless::StateMachine")


class Loader(yaml.SafeLoader):
    pass


Loader.add_multi_constructor("!", lambda loader, tag, node: {tag: loader.construct_scalar(node)})


@cache
def template():
    """With its Ref, Sub and GetAtt worked out for the default parameters."""
    return _resolve(_source())


def resources(kind):
    """The properties of each resource of this type, by logical id."""
    return {id: each["Properties"] for id, each in template()["Resources"].items() if each["Type"] == kind}


def name_of(id):
    named = _source()["Resources"][id]["Properties"].get("Name")
    return _resolve(named) if named else f"{STACK}-{id.lower()}"


@cache
def _source():
    return yaml.load((ROOT / "template.yaml").read_text(), Loader)


def _resolve(node):
    match node:
        case {"Ref": reference} | {"GetAtt": reference}:
            return _look_up(reference)
        case {"Sub": text}:
            return re.sub(r"\$\{(.+?)\}", lambda found: str(_look_up(found[1])), text)
        case dict():
            return {key: _resolve(value) for key, value in node.items()}
        case list():
            return [_resolve(each) for each in node]
    return node


def _look_up(reference):
    known = {"AWS::StackName": STACK, "AWS::Region": REGION, "AWS::AccountId": ACCOUNT, "AWS::Partition": "aws"}
    known |= {name: each.get("Default", "reader@example.com") for name, each in _source()["Parameters"].items()}
    if reference in known:
        return known[reference]
    id, _, attribute = reference.partition(".")
    kind = _source()["Resources"][id]["Type"]
    if attribute == "Arn" or kind in REFERRED_TO_BY_ARN:
        return ARNS.get(kind, "arn:aws:other:{place}:{name}").format(place=f"{REGION}:{ACCOUNT}", name=name_of(id))
    return name_of(id)
