import { IconFile, IconFiles, IconFolderUp, IconSitemap, IconUpload } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { isBundle } from "@/api/bundles";
import { templateDraftName, useDraftedTemplates, useDraftKey, writeDraft } from "@/components/editor/state/drafts";
import { useImport } from "@/components/editor/useImport";
import { FailureNotice } from "@/components/feedback/Notice";
import { freeName } from "@/components/form/data";
import { addressOf, Gallery, Shelf, TemplateCard } from "@/components/gallery/Gallery";
import { BLANK, IMPORTED, IMPORTED_FOLDER, type Template, TOML_STARTER } from "./templates";

export function TemplateGallery({ examples }: { examples: Template[] }) {
  const navigate = useNavigate();
  const draftKey = useDraftKey("flows");
  const drafted = useDraftedTemplates("flows");
  const importing = useImport((source) => {
    const name = freeName((isBundle(source) ? IMPORTED_FOLDER : IMPORTED).name, drafted, "-");
    writeDraft(draftKey(templateDraftName(name)), { source, baseVersion: 0 });
    void navigate(addressOf({ name }));
  });

  return (
    <Gallery>
      <Shelf title="Start your own">
        <FailureNotice error={importing.error} />
        <TemplateCard template={BLANK} title="Blank flow" icon={IconFile} />
        <TemplateCard template={IMPORTED} title="Import a file" icon={IconUpload} onClick={importing.open} />
        <TemplateCard template={TOML_STARTER} title="TOML flow" icon={IconFiles} />
        <TemplateCard
          template={IMPORTED_FOLDER}
          title="Import a folder"
          icon={IconFolderUp}
          onClick={importing.openFolder}
        />
      </Shelf>
      <Shelf title="Or from an example">
        {examples.map((example) => (
          <TemplateCard key={example.name} template={example} title={example.name} icon={IconSitemap} />
        ))}
      </Shelf>
    </Gallery>
  );
}
