"""Whatever happens to groups, roles, cover and the clock, nobody outside the resolved approvers carries a vote.

The test keeps its own account of who is what, and so shares no rule with the code.
"""

import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta

from django.utils import timezone

from executions.actions.access import waiting_for
from executions.actions.decisions import Decision, decide_approval, escalate_approval, reassign_approval
from executions.actions.start import start_execution
from executions.approvals.eligibility import who_still_can
from executions.models import Approval
from flows.base.errors import ConflictError, ForbiddenError, InvalidError
from flows.workspaces.accounts import add_user
from flows.workspaces.groups import set_group
from flows.workspaces.members import set_role
from flows.workspaces.people import end_cover
from flows.workspaces.roles import Role
from tests.executions.by_hand import cover, fresh, save
from tests.support.flow_builders import approval

NAMES = ("ana", "ben", "cy", "dee", "eli")
FIXED = (*(f"user:{name}" for name in NAMES), "group:a", "group:b", "role:editor")


class World:
    def __init__(self, admin, time_machine):
        self.admin, self.clock, self.seen = admin, time_machine, Counter()
        self.members = {name: add_user(name, "default", Role.VIEWER) for name in NAMES}
        # The admin counts as an editor, and never votes.
        self.sets = {"group:a": set(), "group:b": set(), "role:editor": set()}
        self.covers = {}
        for group in "ab":
            set_group(admin, group, [])

    def people(self, approvers):
        return {name for each in approvers for name in self.sets.get(each, [each.removeprefix("user:")])}

    def open(self, dice):
        self.chosen, self.author, self.starter = dice.choices(NAMES, k=3)
        self.named, self.later, self.within = dice.sample(FIXED, 2), dice.sample(FIXED, 2), dice.sample(FIXED[-3:], 2)
        self.banned, self.bars_starter = dice.sample(FIXED, dice.choice([0, 0, 1])), dice.random() < 0.5
        self.was_within = self.chosen in self.people(self.within)
        step = approval(
            approvers=[*self.named, "user:${{ inputs.chosen }}"],
            within=self.within,
            exclude=[*self.banned, "user:${{ inputs.author }}"],
            escalate=[{"after_seconds": 600, "to": self.later}],
            quorum=dice.choice([2, 3, 3]),
            self_approval=not self.bars_starter,
        )
        flow = save(self.admin, step, inputs=[{"name": "chosen"}, {"name": "author"}])
        execution = start_execution(self.members[self.starter], flow, {"chosen": self.chosen, "author": self.author})
        self.request = Approval.objects.filter(attempt__execution=execution).first()
        if self.request and not self.request.escalations:
            assert len(set(self.seats().values())) < self.request.quorum
            self.named += self.later
        return self.request

    def seats(self, voted=frozenset()):
        """For everyone who may approve, in whose place."""
        by_name = {each.removeprefix("user:") for each in self.named if each.startswith("user:")}
        by_name |= {self.chosen} & self.people(self.within) if self.was_within else set()
        named, out = by_name | self.people(self.named), {self.author, *self.people(self.banned), *voted}
        out |= {self.starter} if self.bars_starter else set()
        covering = {to: absent for absent, to in sorted(self.covers.items())[::-1] if absent in by_name - out}
        return {name: seat for name, seat in (covering | {name: name for name in named}).items() if name not in out}

    def change(self, dice):
        name, other = dice.sample(NAMES, 2)
        match dice.choice(["role", "end", "wait", *["group", "cover", "reassign"] * 3]):
            case "group":
                group = dice.choice("ab")
                self.sets[f"group:{group}"] ^= {name}
                set_group(self.admin, group, self.sets[f"group:{group}"])
            case "role":
                self.sets["role:editor"] ^= {name}
                role = Role.EDITOR if name in self.sets["role:editor"] else Role.VIEWER
                set_role(self.admin.workspace, self.members[name].user, role, by=None)
            case "cover":
                cover(self.members[name], self.members[other])
                self.covers[name] = other
            case "end":
                end_cover(self.admin, name)
                self.covers.pop(name, None)
            case "wait":
                self.clock.move_to(timezone.now() + timedelta(seconds=3601))
                escalate_approval(self.request.pk)
                self.named, self.covers = self.named + self.later, {}
            case "reassign":
                with suppress(ConflictError, InvalidError):
                    reassign_approval(self.admin, self.request.name, [f"user:{name}"])
                    self.named += [f"user:{name}"]
                    self.seen.update(["reassigned"])

    def try_to_vote(self, name):
        votes = self.request.votes.filter(lapsed=False).values_list("user__username", "on_behalf_of__username")
        voted = [each for vote in votes for each in vote if each]
        assert len(voted) == len(set(voted))
        assert {self.author, *self.people(self.banned)}.isdisjoint(voted)
        seats, request = self.seats(voted), fresh(self.request)
        assert {each.user.username for each in who_still_can(request)} - {"owner"} == seats.keys()
        assert (request.pk in waiting_for(self.members[name], 100)) == (name in seats)
        try:
            decide_approval(self.members[name], request.name, Decision("approve"))
        except (ForbiddenError, ConflictError):
            assert name not in seats
            self.seen.update(["refused"])
        else:
            absent = request.votes.latest("pk").on_behalf_of
            assert seats[name] == (absent.username if absent else name)
            self.seen.update(["covered" if absent else "voted"])


def test_only_a_resolved_approver_or_their_delegate_carries_a_vote(member, time_machine):
    world = World(member, time_machine)
    for seed in range(30):
        dice = random.Random(seed)
        request = world.open(dice)
        for _ in range(10 if request else 0):
            world.change(dice)
            if fresh(request).state != "Pending":
                break
            world.try_to_vote(dice.choice([*NAMES, *world.covers.values()]))
    assert min(world.seen[each] for each in ("voted", "refused", "covered", "reassigned")) > 2, world.seen
