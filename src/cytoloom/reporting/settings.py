"""Settings of the report step."""

from cytoloom.section import Section, setting


class ReportSettings(Section):
    title: str | None = setting(None, "The page's heading. By default, the sample's name or the kind.")
    megabytes: float = setting(
        24, "The page's size limit. Fewer frames and planes are shown to stay under it.", "MB", ge=5, le=200
    )
