import { IconFile, IconSitemap, IconUpload, type TablerIcon } from "@tabler/icons-react";
import { Link, useNavigate } from "react-router";
import { templateDraftName, useDraftKey, writeDraft } from "@/components/editor/state/drafts";
import { useImport } from "@/components/editor/useImport";
import { FailureNotice } from "@/components/feedback/Notice";
import { ScrollPane } from "@/components/layout/ScrollPane";
import classes from "./TemplateGallery.module.css";
import { BLANK, IMPORTED, type Template } from "./templates";

export function TemplateGallery({ examples }: { examples: Template[] }) {
  const navigate = useNavigate();
  const draftKey = useDraftKey("flows");
  const importing = useImport((source) => {
    writeDraft(draftKey(templateDraftName(IMPORTED.name)), { source, baseVersion: 0 });
    void navigate(addressOf(IMPORTED));
  });

  return (
    <ScrollPane>
      <div className={classes.gallery}>
        <h2>Start from nothing, a file or an example</h2>
        <FailureNotice error={importing.error} />
        <Link to={addressOf(BLANK)} className={classes.card}>
          <Face template={BLANK} title="Blank flow" icon={IconFile} />
        </Link>
        <button type="button" className={classes.card} onClick={importing.open}>
          <Face template={IMPORTED} title="Import a file" icon={IconUpload} />
        </button>
        {examples.map((example) => (
          <Link key={example.name} to={addressOf(example)} className={classes.card}>
            <Face template={example} title={example.name} icon={IconSitemap} />
          </Link>
        ))}
      </div>
    </ScrollPane>
  );
}

function addressOf({ name }: Template): string {
  return `?${new URLSearchParams({ from: name })}`;
}

function Face({ template, title, icon: Icon }: { template: Template; title: string; icon: TablerIcon }) {
  return (
    <>
      <Icon size={20} aria-hidden />
      <strong>{title}</strong>
      <span>{template.description}</span>
    </>
  );
}
