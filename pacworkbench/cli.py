"""The `pacworkbench` command."""

import time
from pathlib import Path
from typing import Annotated

import typer

from .errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def main() -> None:
    """A research workbench for Ms. Pac-Man AI."""


@app.command()
def reproduce(
    notebooks: Annotated[
        list[str] | None, typer.Argument(help="Names or paths. Default: all the papers' notebooks.")
    ] = None,
    parameters: Annotated[
        Path | None,
        typer.Option(help="A YAML file, or a folder with NOTEBOOK.yaml. Default: parameters/."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(help="Each notebook writes OUTPUT/NOTEBOOK/. Default: outputs/.")
    ] = None,
) -> None:
    """Run notebooks through papermill and write their tables, figures and a report."""
    from .studies.batch import NotebookError, plan  # slow to import, and --help needs none of it
    from .studies.report import write_report

    try:
        for job in plan(notebooks or [], parameters, output):
            typer.echo(f"{job.notebook.stem}: running")
            started = time.monotonic()
            job.run()
            report = write_report(job.folder.parent)  # each time, in case a later one fails
            typer.echo(
                f"{job.notebook.stem}: wrote {job.folder} in {time.monotonic() - started:.0f} s"
            )
        typer.echo(f"report: {report}")
    except (InputError, NotebookError, OSError) as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(1 if isinstance(error, NotebookError) else 2) from None
