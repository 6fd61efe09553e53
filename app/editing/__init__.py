"""The edits that the page can make. Each is a function that changes a draft's keys."""

from collections.abc import Callable

from dsep.app.editing import arrows, beliefs, fields, nodes, question, renaming, rows, values

EDITS: dict[str, Callable[..., None]] = {
    edit.__name__: edit
    for edit in (
        nodes.add_node,
        nodes.move_node,
        nodes.tidy,
        nodes.set_latent,
        nodes.delete_node,
        renaming.rename_node,
        values.set_values,
        arrows.link,
        arrows.unlink,
        arrows.reverse,
        arrows.doubt,
        beliefs.set_sign,
        beliefs.state_beliefs,
        beliefs.take_in,
        question.ask,
        question.ask_about,
        question.know,
        question.offer,
        question.record,
        question.annotate,
        rows.add_row,
        rows.rename_row,
        rows.delete_row,
        rows.set_about,
        fields.enter,
    )
}
