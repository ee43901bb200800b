"""The `pacworkbench` command."""

import signal
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from .errors import InputError

if TYPE_CHECKING:
    from .runs.jobs import Job

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def main() -> None:
    """A research workbench for Ms. Pac-Man AI."""


def _fail(problem: object, code: int) -> typer.Exit:
    typer.echo(f"error: {problem}", err=True)
    return typer.Exit(code)


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        raise _fail(error, 2) from None


class _TakesPairs(TyperCommand):
    """Typer cannot repeat an option of two values, so `-p NAME VALUE` becomes `-p NAME=VALUE`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        joined: list[str] = []
        for word in args:
            after_p = joined[-2:-1] == ["-p"]
            if after_p and "=" not in joined[-1]:
                joined[-1] += f"={word}"
            elif after_p and _is_unclosed(joined[-1]):  # the shell split it at its spaces
                joined[-1] += f" {word}"
            else:
                joined.append(word)
        return super().parse_args(ctx, joined)


def _is_unclosed(pair: str) -> bool:
    """Whether NAME=VALUE has begun a list or a mapping that it does not end."""
    value = pair.partition("=")[2]
    opened, closed = (sum(map(value.count, signs)) for signs in ("[{", "]}"))
    return value.startswith(("[", "{")) and opened > closed


@app.command(cls=_TakesPairs)
def reproduce(
    notebooks: Annotated[
        list[str] | None, typer.Argument(help="Names or paths. Default: all the papers' notebooks.")
    ] = None,
    parameters: Annotated[
        list[Path] | None,
        typer.Option(
            "--parameters",
            "-f",
            help="A YAML file, a folder with NOTEBOOK.yaml, or `quick` or `full`. Later ones "
            "override earlier ones. Default: parameters/.",
        ),
    ] = None,
    overrides: Annotated[
        list[str] | None,
        typer.Option("-p", metavar="NAME VALUE", help="Set one parameter, as YAML."),
    ] = None,
    each: Annotated[
        bool, typer.Option("--each", help="A run for each --parameters, in OUTPUT/NOTEBOOK-FILE/.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option(help="Each notebook writes OUTPUT/NOTEBOOK/. Default: outputs/.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the work on this Dask cluster.")
    ] = None,
) -> None:
    """Run notebooks and write their tables, figures and a report. A rerun continues."""
    from .runs.jobs import plan
    from .runs.parameter_files import parse_value

    with _reporting():
        pairs = [pair.split("=", 1) for pair in overrides or []]
        for name, *_ in (pair for pair in pairs if len(pair) < 2):
            raise InputError(f"-p {name}: expected a value after the name")
        values = {name.lower(): parse_value(text, f"-p {name}") for name, text in pairs}
        values |= {"workers": scheduler} if scheduler else {}
        jobs = plan(notebooks or [], parameters or [], values, output, each)
        from .runs.report import write_report  # slow to import, and a refusal needs none of it

        finished = 0
        try:
            for _ in _executed(jobs):
                finished += 1
        except typer.Exit as stop:
            if stop.exit_code == 1 and finished:
                write_report(jobs[0].folder.parent)
            raise
        typer.echo(f"report: {write_report(jobs[0].folder.parent)}")


def _executed(jobs: list["Job"]) -> Iterator["Job"]:
    """Each job as it ends. They run on other threads, where papermill leaves Ctrl-C to us."""
    from .runs.execution import Execution, NotebookError, at_once

    heard: list[int] = []
    stops = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(stop, lambda number, _: heard.append(number)) for stop in stops]
    pool = ThreadPoolExecutor(at_once(jobs))
    running = {pool.submit(execution.run): execution for execution in map(Execution, jobs)}
    try:
        for future, execution in running.items():
            folder = execution.job.folder
            typer.echo(f"{folder.name}: running")
            execution.show()
            while not heard and not wait([future], 0.1).done:
                pass
            if heard:
                raise _fail(
                    f"{folder.name}: stopped; the same command continues it", 128 + heard[0]
                )
            future.result()
            if execution.is_unchanged:
                typer.echo(f"{folder.name}: nothing has changed since it wrote {folder}")
            else:
                typer.echo(f"{folder.name}: wrote {folder} in {execution.seconds:.0f} s")
            yield execution.job
    except NotebookError as error:
        raise _fail(error, 1) from None
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        while unfinished := [future for future in running if not future.done()]:
            for future in unfinished:
                running[future].kill()
            wait(unfinished, 0.1)
        for stop, handler in zip(stops, handlers, strict=True):
            signal.signal(stop, handler)


@app.command()
def runs(folder: Annotated[Path | None, typer.Argument(help="Default: outputs/.")] = None) -> None:
    """List the runs in a folder, finished or not."""
    from .runs.loading import list_runs

    with _reporting():
        table = list_runs(folder)
    rows = [table.columns, *table.astype(object).fillna("").to_numpy()]
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(f"{cell!s:{width}}" for cell, width in zip(row, widths, strict=True))
        for row in rows
    ]
    typer.echo("\n".join(map(str.rstrip, lines)) if len(table) else "No runs yet.")


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Copy the notebooks, parameters and docs into a folder. Files already there are kept."""
    from .runs.starter import copy_to

    with _reporting():
        added, kept = copy_to(folder)
    for path in kept:
        typer.echo(f"kept {path}, which differs from the package's")
    typer.echo(
        f"added {len(added)} files to {folder}; there, try: jupyter lab notebooks/tour.ipynb"
    )
