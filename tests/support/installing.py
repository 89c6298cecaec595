"""Plugins that the real command finds through real entry points."""


def install(project, source, name="extra"):
    site = project.home / "site"
    (site / f"{name}-1.2.dist-info").mkdir(parents=True)
    (site / f"{name}-1.2.dist-info/METADATA").write_text(f"Name: {name}-dist\nVersion: 1.2\n")
    (site / f"{name}-1.2.dist-info/entry_points.txt").write_text(f"[quorum]\n{name} = {name}\n")
    (site / f"{name}.py").write_text(source)
    project.env["PYTHONPATH"] = str(site)
