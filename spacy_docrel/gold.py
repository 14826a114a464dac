"""Matching entities, gold or predicted, to a document's gold relations."""

from collections import Counter
from collections.abc import Collection, Sequence

from .annotation import Group, Link, Mention, bare_id
from .entities import Grouping, group_mentions

# A knowledge-base ID, or else where the entity is first mentioned.
Key = str | tuple[int, int, str]
Fact = tuple[Key, str, Key]


class Gold:
    """The gold relations of one document, as facts about entities."""

    def __init__(
        self,
        text: str,
        mentions: Sequence[Mention],
        links: Sequence[Link],
        *,
        grouping: Grouping,
        symmetric: Collection[str],
    ) -> None:
        self.symmetric = symmetric
        self.groups = group_mentions(text, mentions, grouping)
        self.links = links
        self._entities: dict[Key, Group] = {}
        self._keys_by_place: dict[tuple, Key] = {}
        arguments = [group for link in self.links for group in (link.head, link.tail)]
        # An argument that is a single mention stands for the entity that has this mention.
        wholes = [group for group in arguments if group.linked or len(group.mentions) != 1]
        for group in [*self.groups, *wholes]:
            self._add(group)
        self.facts = {self.fact(link): link for link in self.links}

    def key(self, group: Group) -> Key:
        """Return the key of the gold entity with this ID, or else with these mentions."""
        own_key = _own_key(group)
        if group.linked and own_key in self._entities:
            return own_key
        places, label = self._keys_by_place, group.label.casefold()
        found = (places.get((*offsets, label)) or places.get(offsets) for offsets in group.mentions)
        keys = [key for key in found if key is not None]
        if len(keys) > 1:
            return Counter(keys).most_common(1)[0][0]
        return keys[0] if keys else own_key

    def fact(self, link: Link, *, by_id: bool = False) -> Fact:
        """Return what the link claims, in the same form for both directions of a symmetric one."""
        head, tail = map(_own_key if by_id else self.key, (link.head, link.tail))
        if link.label in self.symmetric and str(tail) < str(head):
            head, tail = tail, head
        return head, link.label, tail

    def entity(self, group: Group) -> Group:
        """Return the gold entity that the group stands for, or the group if there is none."""
        return self._entities.get(self.key(group), group)

    def related(self, groups: Sequence[Group]) -> list[tuple[int, str, int]]:
        """Return the facts as `(head, label, tail)`, with positions in `groups`.
        A symmetric one comes in both directions."""
        positions: dict[Key, list[int]] = {}
        for position, group in enumerate(groups):
            positions.setdefault(self.key(group), []).append(position)
        reverses = [fact[::-1] for fact in self.facts if fact[1] in self.symmetric]
        return [
            (head, label, tail)
            for head_key, label, tail_key in [*self.facts, *reverses]
            for head in positions.get(head_key, ())
            for tail in positions.get(tail_key, ())
            if head != tail
        ]

    def _add(self, group: Group) -> None:
        key = _own_key(group)
        self._entities[key] = group
        for offsets in group.mentions:
            self._keys_by_place[offsets] = key
            self._keys_by_place[(*offsets, group.label.casefold())] = key


def _own_key(group: Group) -> Key:
    if group.linked or not group.mentions:
        return bare_id(group.id)
    return (*group.mentions[0], group.label.casefold())
