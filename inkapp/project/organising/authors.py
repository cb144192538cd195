"""Authors in files, where they are two attributes of a label. In a project they are not."""

from inkapp.project.objects import SomeObject

AUTHOR, TIME = "labelled_by", "labelled_at"


def with_signature_as_attributes(each: SomeObject) -> SomeObject:
    """The time is written as ISO 8601. A label with no author gets neither."""
    if not (each.author and each.is_confirmed):
        return each
    time = each.edited and f"{each.edited.replace(' ', 'T')}Z"
    return each.but(
        traits=each.traits.with_attribute(AUTHOR, each.author).with_attribute(TIME, time)
    )


def signed_by_attributes(each: SomeObject) -> SomeObject:
    """Undo `with_signature_as_attributes`, so that a name goes no further than it is wanted."""
    attributes = dict(each.traits.attributes)
    if AUTHOR not in attributes:
        return each
    edited = str(attributes.get(TIME, "")).replace("T", " ").removesuffix("Z")
    traits = each.traits.with_attribute(AUTHOR, "").with_attribute(TIME, "")
    return each.but(traits=traits, author=str(attributes[AUTHOR]), edited=edited)
