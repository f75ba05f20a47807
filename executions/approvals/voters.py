"""Whose vote a request takes: those whom it names, and those who cover for them, less those whom it bars.

A seat is the place of one named person. They or their delegate can fill it, and nobody fills two.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.db.models import Q

from executions.models import Approval, Vote
from flows.language.names import Approver
from flows.workspaces.models import Member
from flows.workspaces.people import Person, able_members, named_by, people_in, with_those_they_cover

# The columns of a request that this module reads.
COLUMNS = ("approvers", "computed", "within", "excluded", "required", "barred_id", "barred_author_id")


class Voter(NamedTuple):
    person: Person
    # The absent people for whom they cover now.
    covered: Collection[Person] = ()

    @property
    def names(self) -> set[Approver]:
        """Every way in which a request can come to them. Cover lends a person's name, and no role or group."""
        return {*self.person.names, *(Approver.for_user(absent.username) for absent in self.covered)}


def voter_of(member: Member) -> Voter:
    """A service account or a disabled one is a voter with no names."""
    people = with_those_they_cover(member)
    if (person := people.pop(member.user_id, None)) is None:
        return Voter(Person(member.user_id, member.user.username, "", frozenset()))
    return Voter(person, [absent for absent in people.values() if absent.is_away])


def voters_among(people: Mapping[int, Person]) -> list[Voter]:
    covered = defaultdict(list)
    for absent in (person for person in people.values() if person.is_away):
        covered[absent.delegate_id].append(absent)
    return [Voter(person, covered[person.user_id]) for person in people.values()]


def standing_votes(approval: Approval) -> list[Vote]:
    return [vote for vote in approval.all_votes() if not vote.lapsed]


def who_has_voted(approval: Approval) -> set[int]:
    """The user ids of those who have a vote that counts, or for whom one was given."""
    return {pk for vote in standing_votes(approval) for pk in (vote.user_id, vote.on_behalf_of_id) if pk}


def is_excluded(person: Person, approval: Approval) -> bool:
    return not person.names.isdisjoint(approval.excluded) or Approver.for_user(person.email) in approval.excluded


def is_barred(person: Person, approval: Approval) -> bool:
    return person.user_id in (approval.barred_id, approval.barred_author_id)


def naming(person: Person, approval: Approval) -> list[Approver]:
    """The request's approvers that stand for this person. There are none for someone who is excluded."""
    if is_excluded(person, approval):
        return []
    is_within = not (approval.within and person.names.isdisjoint(approval.within))
    names = (each for each in approval.approvers if each in person.names)
    return [Approver(each) for each in names if is_within or each not in approval.computed]


def seat_of(voter: Voter, approval: Approval, voted: Collection[int] = ()) -> Person | None:
    """In whose place the voter would decide: their own if the request names them, or else an absent person's."""
    if naming(voter.person, approval):
        return voter.person
    if is_excluded(voter.person, approval):
        return None
    seats = (absent for absent in voter.covered if _passes_on(absent, approval))
    return min(seats, key=lambda each: (each.user_id in voted, is_barred(each, approval), each.username), default=None)


def _passes_on(absent: Person, approval: Approval) -> bool:
    return Approver.for_user(absent.username) in naming(absent, approval)


def unmet_protection(person: Person, approval: Approval) -> Approver | None:
    return next((Approver(each) for each in approval.required if each not in person.names), None)


def free_seat(voter: Voter, approval: Approval, voted: Collection[int] = ()) -> Person | None:
    """The seat in which the voter can approve now, if there is one."""
    seat = seat_of(voter, approval, voted)
    if seat is None or unmet_protection(voter.person, approval):
        return None
    return None if any(each.user_id in voted or is_barred(each, approval) for each in (voter.person, seat)) else seat


def free_seats(approval: Approval, voted: Collection[int] = ()) -> dict[int, Person]:
    """The seat of everyone who can approve now, by their own user id."""
    named = named_by(approval.approvers)
    delegates = able_members(approval.workspace_id).filter(named, delegate__isnull=False).values("delegate")
    voters = voters_among(people_in(approval.workspace_id, named | Q(pk__in=delegates)))
    return {voter.person.user_id: seat for voter in voters if (seat := free_seat(voter, approval, voted))}


def votes_to_be_had(approval: Approval, voted: Collection[int] = ()) -> int:
    return len(set(free_seats(approval, voted).values()))


def lapsing_votes(approval: Approval) -> list[Vote]:
    """The standing votes that could no longer be given. A cover that merely ran out leaves its votes."""
    votes = standing_votes(approval)
    people = people_in(approval.workspace_id, Q(user__in=who_has_voted(approval))) if votes else {}

    def stands(vote: Vote) -> bool:
        person, absent = people.get(vote.user_id), people.get(vote.on_behalf_of_id or 0)
        covered = [absent] if absent and absent.delegate_id == vote.user_id else []
        return person is not None and free_seat(Voter(person, covered), approval) is not None

    return [vote for vote in votes if not stands(vote)]
