import { IconFile, IconSitemap, IconUpload } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { templateDraftName, useDraftKey, writeDraft } from "@/components/editor/state/drafts";
import { useImport } from "@/components/editor/useImport";
import { FailureNotice } from "@/components/feedback/Notice";
import { addressOf, Gallery, TemplateCard } from "@/components/gallery/Gallery";
import { BLANK, IMPORTED, type Template } from "./templates";

export function TemplateGallery({ examples }: { examples: Template[] }) {
  const navigate = useNavigate();
  const draftKey = useDraftKey("flows");
  const importing = useImport((source) => {
    writeDraft(draftKey(templateDraftName(IMPORTED.name)), { source, baseVersion: 0 });
    void navigate(addressOf(IMPORTED));
  });

  return (
    <Gallery title="Start from nothing, a file or an example">
      <FailureNotice error={importing.error} />
      <TemplateCard template={BLANK} title="Blank flow" icon={IconFile} />
      <TemplateCard template={IMPORTED} title="Import a file" icon={IconUpload} onClick={importing.open} />
      {examples.map((example) => (
        <TemplateCard key={example.name} template={example} title={example.name} icon={IconSitemap} />
      ))}
    </Gallery>
  );
}
