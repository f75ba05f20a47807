"""What the editor asks about a text. The browser has no validator of its own."""

from ninja import Router

from console.api.auth import VIEWERS, MemberRequest
from console.api.schemas.language import Analysis, AnalyzeBody
from flows.references import diagnose
from flows.spec.yaml_format.reader import read
from flows.versions import check_size

router = Router(tags=["Editor"])


@router.post("/editor/analyze", response=Analysis, auth=VIEWERS)
def analyze(request: MemberRequest, body: AnalyzeBody) -> Analysis:
    """The problems and the graph of a source, which is not saved."""
    check_size(body.source)
    reading = read(body.source, default_kind=body.kind)
    document = next(iter(reading.documents), None)
    return Analysis(
        name=document.metadata.get("name") if document else None,
        diagnostics=[found.as_data() for found in diagnose(request.auth.workspace, reading)],
        graph={"nodes": document.graph} if document else None,
    )
