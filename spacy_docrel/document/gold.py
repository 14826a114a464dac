"""Finding which gold entity another entity stands for."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from .annotation import Entity, Relation
from .content import Content
from .coverage import EVERYTHING, Coverage
from .entities import Grouping
from .identifiers import Concept, have_different_vocabularies
from .sentences import trim

# An entity's concept, or else where it is first mentioned, and its type.
Key = Concept | tuple[int, int, str]
Fact = tuple[Key, str, Key]


class Gold:
    """The gold relations of one document, as facts about its entities."""

    def __init__(
        self,
        content: Content,
        relations: Sequence[Relation],
        grouping: Grouping,
        symmetric: Collection[str],
        coverage: Coverage = EVERYTHING,
    ) -> None:
        self.content = content
        self.relations = relations
        self.grouping = grouping
        self.symmetric = symmetric
        self.coverage = coverage
        self.entities = content.entities(grouping)
        self._entities: dict[Key, Entity] = {}
        self._keys_by_place: dict[tuple, Key] = {}
        self._concepts_by_code: dict[str, set[Concept]] = defaultdict(set)
        arguments = [entity for relation in relations for entity in (relation.head, relation.tail)]
        # An argument that is a single mention stands for the entity that has this mention.
        wholes = [entity for entity in arguments if entity.linked or len(entity.mentions) != 1]
        for entity in self.entities:
            self._add(entity, _own_key(entity))
        for entity in dict.fromkeys(wholes):
            self._add(entity, self._key(entity, by_id=True))
        self.facts = {self.fact(relation): relation for relation in relations}

    def fact(self, relation: Relation, *, by_id: bool = False) -> Fact:
        """Return what a relation claims, in one form for both directions of a symmetric one."""
        head, tail = (self._key(entity, by_id) for entity in (relation.head, relation.tail))
        if relation.label in self.symmetric and str(tail) < str(head):
            head, tail = tail, head
        return head, relation.label, tail

    def entity(self, entity: Entity) -> Entity:
        """Return the gold entity that this one stands for, or this one if there is none."""
        return self._entities.get(self._key(entity), entity)

    def knows(
        self, entities: Sequence[Entity], pairs: np.ndarray, labels: Sequence[str]
    ) -> np.ndarray:
        """Return `(n_pairs, n_labels)`: whether a relation that is not among the facts is false."""
        if self.coverage.type_pairs is not None:
            # A pipeline may have other names for the types.
            entities = [own._replace(label=self.entity(own).label) for own in entities]
        return self.coverage.has_pairs(entities, pairs, labels)

    def related(
        self, entities: Sequence[Entity], *, by_id: bool = False
    ) -> list[tuple[int, str, int]]:
        """Return the facts as `(head, label, tail)`, with positions in `entities`.
        A symmetric one comes in both directions."""
        positions: dict[Key, list[int]] = {}
        for position, entity in enumerate(entities):
            positions.setdefault(self._key(entity, by_id), []).append(position)
        reverses = [fact[::-1] for fact in self.facts if fact[1] in self.symmetric]
        return [
            (head, label, tail)
            for head_key, label, tail_key in [*self.facts, *reverses]
            for head in positions.get(head_key, ())
            for tail in positions.get(tail_key, ())
            if head != tail
        ]

    def _key(self, entity: Entity, by_id: bool = False) -> Key:
        """Look for the entity's ID among the gold ones and then, unless `by_id`, its mentions."""
        own_key = _own_key(entity)
        if isinstance(own_key, Concept) and (concept := self._gold_concept(own_key)):
            return concept
        if by_id:
            return own_key
        known, label = self._keys_by_place, entity.label.casefold()
        places = (trim(self.content.text, *offsets) for offsets in entity.mentions)
        keys = [key for place in places if (key := known.get((*place, label)) or known.get(place))]
        if len(keys) > 1:
            return Counter(keys).most_common(1)[0][0]
        return keys[0] if keys else own_key

    def _gold_concept(self, concept: Concept) -> Concept | None:
        """The two sides may have different names for a type, so the code alone can decide."""
        namesakes = self._concepts_by_code.get(concept.code, ())
        if concept in namesakes:
            return concept
        possible = [own for own in namesakes if not have_different_vocabularies(own, concept)]
        return possible[0] if len(possible) == 1 else None

    def _add(self, entity: Entity, key: Key) -> None:
        self._entities[key] = entity
        if isinstance(key, Concept):
            self._concepts_by_code[key.code].add(key)
        for offsets in entity.mentions:
            self._keys_by_place[offsets] = key
            self._keys_by_place[(*offsets, entity.label.casefold())] = key


def _own_key(entity: Entity) -> Key:
    if entity.linked or not entity.mentions:
        return Concept.of(entity.label, entity.id)
    return (*entity.mentions[0], entity.label.casefold())
