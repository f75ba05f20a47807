"""`python -m tests.faults SET_UP` runs a mix of executions through faults, and checks the promises.

The seed fixes the mix, the order of the faults and each step's luck, but not how processes interleave.
"""

import argparse
import itertools
import random
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from tests.faults.promises import FOR_RUNNERS, PROMISES, Evidence, no_attempt_runs_twice
from tests.faults.runners import WITNESS_ADDRESS, RunnersSetUp, prepare_network
from tests.faults.set_ups import ClusterSetUp, EmbeddedSetUp
from tests.faults.witness import PAY, Witness
from tests.faults.workload import MANY, PAYMENTS, Driver, Ticket, eventually, tickets
from tests.support.client import Client, until

_TICKETS_A_FAULT = 25
_DRIVERS = 32


def gather(set_up, witness, mix, luck):
    """Each fault strikes while its own share of the executions, and one more payment, is under way."""
    token = set_up.server.admin("token", "admin")
    clients = [set_up.enter_context(Client(each.url, "admin", token)) for each in set_up.servers]
    driver = Driver(clients, witness, set_up.server.admin("token", set_up.server.add_user("editor"), "--scope", "ask"))
    driver.set_up(set_up.label)
    rounds = max(len(mix) // _TICKETS_A_FAULT, len(set_up.faults))
    shuffled = (fault for _ in itertools.count() for fault in luck.sample(set_up.faults, len(set_up.faults)))
    payments = [Ticket(f"p{n}", luck.choice(PAYMENTS)) for n in range(rounds)]
    with ThreadPoolExecutor(_DRIVERS) as threads:
        driven = []
        for n, fault in zip(range(rounds), shuffled, strict=False):
            share = mix[n::rounds]
            with driver.paying(payments[n]):
                driven += [threads.submit(driver.drive, ticket) for ticket in share]
                _wait_until_begun(witness, share, luck.randint(1, max(len(share) // 2, 1)))
                print(f"  {len(driven):>5} started, {len(witness.runs):>5} programs: {_in_words(fault)}", flush=True)
                fault()
        for each in driven:
            each.result()
    driver.stop_the_clock()
    # The second time, after any late result has let an execution go on.
    for _ in range(2):
        for ticket in mix + payments:
            driver.ended(ticket.execution)
        eventually(set_up.has_settled, "results to be delivered")
    names = [each["metadata"]["name"] for each in driver.all("/flow-executions")]
    executions = {name: driver.ended(name) for name in names}
    for execution in (each for each in executions.values() if MANY in each["steps"]):
        execution["steps"] |= driver.item_runs(execution)
    # A cancelled program is stopped after its execution has ended.
    with suppress(AssertionError):
        until(lambda: not witness.alive())
    evidence = Evidence(mix + payments, witness, executions, cut_short=set_up.cut_short)
    for run in witness.runs if set_up.label else ():
        step, _, item = run.step.partition(".")
        is_a_request = (executions[run.execution]["spec"]["flow"], step) == ("paying-over-http", PAY)
        if (evidence.stored(run) or {}).get("state") == "Succeeded" and not is_a_request:
            path = f"/flow-executions/{run.execution}/steps/{step}/logs"
            which = {"attempt": run.attempt} | ({"item": item} if item else {})
            evidence.logs.append((run, driver.ask("GET", path, params=which).text))
    return evidence


def _wait_until_begun(witness, share, count):
    eventually(lambda: sum(bool(witness.by_ticket[each.id]) for each in share) >= count, "work to begin")


def judge(evidence):
    """Returns the promises that were broken."""
    broken = []
    for promise in PROMISES + (FOR_RUNNERS if evidence.logs else []):
        breaches = list(promise(evidence))
        print(f"  {'BROKEN' if breaches else 'held  '} {_in_words(promise)}")
        for breach in breaches[:10]:
            print(f"           {breach}")
        broken += [promise] if breaches else []
    lost = [each for ticket in evidence.tickets for each in evidence.payments(ticket) if "Lost" in each["reason"]]
    print(
        f"  {len(evidence.executions)} executions ran {len(evidence.witness.runs)} programs. "
        f"{len(evidence.repeated_after_success())} succeeded but had their result lost, and were retried. "
        f"{len(lost)} approved payments were lost."
    )
    return broken


def _in_words(function):
    return function.__name__.replace("_", " ")


def _set_up(mode, executions, folder, luck, witness):
    if mode == "runners":
        return RunnersSetUp(folder, luck)
    if mode == "embedded":
        return EmbeddedSetUp(folder, luck, witness.port, megabytes=192 + executions // 16)
    set_up = ClusterSetUp(folder, luck, witness.port, fenced=mode == "cluster")
    if mode == "unfenced":
        set_up.faults = [set_up.repeat_messages] * 3
    return set_up


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("mode", choices=["cluster", "embedded", "runners", "unfenced"])
    parser.add_argument("--executions", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    folder = tempfile.mkdtemp(prefix="sayso-faults-", dir="/var/tmp")
    luck, began = random.Random(options.seed), time.time()
    print(f"{options.mode}, seed {options.seed}. If this fails, the logs stay in {folder}", flush=True)
    if has_runners := options.mode == "runners":
        prepare_network()
    witness = Witness(options.seed, WITNESS_ADDRESS if has_runners else "127.0.0.1")
    with witness, _set_up(options.mode, options.executions, folder, luck, witness) as set_up:
        set_up.start()
        broken = judge(gather(set_up, witness, tickets(options.executions, options.seed), luck))
        set_up.server.run("audit", "verify")
    if options.mode == "unfenced":
        if no_attempt_runs_twice not in broken:
            sys.exit("Fencing was off, and the run did not notice.")
        print("  With fencing off, that is what had to happen.")
    elif broken:
        sys.exit(1)
    shutil.rmtree(folder)
    print(f"  Done in {time.time() - began:.0f} s.")


main()
