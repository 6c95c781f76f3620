"""Run SAM, AWS's Runtime Interface Emulator and MiniStack, each on loopback and only for as long as needed."""

import contextlib
import json
import os
import platform
import signal
import socket
import subprocess
import time

import requests

from tests.fakes.template import REGION, ROOT

SAM = ROOT / ".tools/sam/bin/sam"
LAMBDA_PYTHON = ROOT / ".tools/lambda/bin/python"
ARCHITECTURE = "arm64" if platform.machine() in ("arm64", "aarch64") else "x86_64"
NO_ACCOUNT = {
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": REGION,
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
}


def quiet_sam(folder):
    """The variables with which SAM neither reports home nor looks for a newer version."""
    (folder / "metadata.json").write_text(json.dumps({"lastVersionCheck": time.time()}))
    return {"__SAM_CLI_APP_DIR": str(folder), "SAM_CLI_TELEMETRY": "0"}


def without_docker(folder):
    """MiniStack would otherwise clear away containers that it takes for its own."""
    return {"DOCKER_HOST": f"unix://{folder}/no-docker.sock"}


def lambda_environment(build, function="DigestFunction"):
    """Only the build is on the path, and no variable is inherited."""
    path = os.pathsep.join([str(build / function), str(build / "CoreLayer/python")])
    return NO_ACCOUNT | {"PYTHONPATH": path, "PYTHONNOUSERSITE": "1", "PYTHONDONTWRITEBYTECODE": "1", "TZ": "UTC"}


@contextlib.contextmanager
def emulated_function(build, variables, log=None):
    """Gives a function that invokes the built digest function."""
    emulator = next(ROOT.glob(f".tools/sam/lib/*/site-packages/samcli/local/rapid/aws-lambda-rie-{ARCHITECTURE}"))
    emulator.chmod(0o755)
    port, runtime_port = free_ports(2)
    command = [emulator, "--runtime-interface-emulator-address", f"127.0.0.1:{port}"]
    command += ["--runtime-api-address", f"127.0.0.1:{runtime_port}"]
    command += [LAMBDA_PYTHON, "-m", "awslambdaric", "digest.app.handler"]
    environment = lambda_environment(build) | variables | {"AWS_LAMBDA_FUNCTION_TIMEOUT": "900"}
    with serving(command, port, env=environment, cwd=build / "DigestFunction", stdout=log, stderr=log):
        url = f"http://127.0.0.1:{port}/2015-03-31/functions/function/invocations"
        yield lambda event: requests.post(url, json=event, timeout=900).json()


@contextlib.contextmanager
def ministack(folder):
    """Gives its address."""
    (port,) = free_ports(1)
    environment = NO_ACCOUNT | without_docker(folder)
    environment |= {"BIND_HOST": "127.0.0.1", "MINISTACK_HOST": "127.0.0.1", "GATEWAY_PORT": str(port)}
    environment |= {"IOT_MTLS_ENABLED": "0", "SFTP_ENABLED": "0", "LAMBDA_EXECUTOR": "local"}
    environment |= {"S3_DATA_DIR": str(folder / "s3"), "STATE_DIR": str(folder / "state"), "TMPDIR": str(folder)}
    with (
        (folder / "ministack.log").open("w") as log,
        serving([ROOT / ".tools/ministack/bin/ministack"], port, env=environment, stdout=log, stderr=log),
    ):
        yield f"http://127.0.0.1:{port}"


@contextlib.contextmanager
def serving(command, port, **options):
    process = subprocess.Popen(command, start_new_session=True, **options)
    try:
        wait_for(lambda: process.poll() is not None or _listening(port), f"{command[0]} to start")
        assert process.poll() is None, f"{command[0]} stopped"
        yield
    finally:
        # The emulator gives its runtime a process group of its own, and stops it only if asked politely.
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(10)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_for(condition, what, seconds=300):
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, f"Gave up waiting for {what}."
        time.sleep(0.2)
    return result


def free_ports(count):
    with contextlib.ExitStack() as sockets:
        return [sockets.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
