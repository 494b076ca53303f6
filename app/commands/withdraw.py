"""`smglive withdraw`"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.commands.common.options import AsJson
from app.commands.common.output import print_json, progress_bar, results, say, warn

if TYPE_CHECKING:
    from app.tasks.sharing.withdraw import Finding


def withdraw(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="The study's folder.", show_default=False)],
    code: Annotated[str, typer.Argument(metavar="CODE", help="The participant's code.", show_default=False)],
    also: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="Look here too, for copies, models and exports. Nothing here is deleted."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Delete without asking.")] = False,
    as_json: AsJson = False,
) -> None:
    """List everything that holds a participant's data and, when confirmed, delete their own session files."""
    from app.study.reading import folder_of
    from app.tasks.sharing import withdraw as task
    from recorder.files.user_folder import user_folder

    # The window keeps its models there, and its corrections to sessions that are zipped or read-only.
    own_folder = [user_folder()] if user_folder().is_dir() else []
    with progress_bar() as progress:
        plan = task.plan_withdrawal(folder_of(study), code, [*(also or ()), *own_folder], progress=progress)
    own = [doomed.finding for doomed in plan.to_delete]
    for title, findings in (("To be deleted", own), ("To be left, for you to deal with", plan.to_leave)):
        _list(title, findings, as_json=as_json)
    for problem in plan.unchecked:
        warn(f"Not checked: {problem}")
    if not own:
        say(f"{study} has no session file of {code} to delete.")
    is_confirmed = bool(own) and (yes or _is_typed(code, len(own)))
    failures = task.withdraw(plan) if is_confirmed else []
    for failure in failures:
        warn(f"Error: {failure}")
    say(f"Deleted {len(own) - len(failures)} of {len(own)} session files." if is_confirmed else "Nothing was deleted.")
    if as_json:
        lists = {"sessions": list(map(asdict, own)), "left": list(map(asdict, plan.to_leave))}
        print_json({**lists, "deleted": is_confirmed, "failed": [*plan.unchecked, *failures]})
    if failures or plan.unchecked or not (own or plan.to_leave):
        raise typer.Exit(1)


def _list(title: str, findings: "list[Finding]", *, as_json: bool) -> None:
    if findings:
        text = "\n".join((f"{title}:", *(f"  {one.what:<9}{one.where}  ({one.why})" for one in findings)))
        say(text) if as_json else results.print(text, soft_wrap=True)


def _is_typed(code: str, count: int) -> bool:
    say(f"This can't be undone. To delete {'that file' if count == 1 else f'those {count} files'}, type {code}:")
    try:
        return input().strip().casefold() == code.strip().casefold()
    except (EOFError, OSError):
        return False
