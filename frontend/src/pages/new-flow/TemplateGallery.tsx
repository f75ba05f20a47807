import { IconFile, IconSitemap, type TablerIcon } from "@tabler/icons-react";
import { Link } from "react-router";
import { ScrollPane } from "@/components/layout/ScrollPane";
import classes from "./TemplateGallery.module.css";

type Template = { name: string; description: string };

export function TemplateGallery({ blank, examples }: { blank: Template; examples: Template[] }) {
  return (
    <ScrollPane>
      <div className={classes.gallery}>
        <h2>Start from a blank file or an example</h2>
        <Card template={blank} title="Blank file" icon={IconFile} />
        {examples.map((example) => (
          <Card key={example.name} template={example} title={example.name} icon={IconSitemap} />
        ))}
      </div>
    </ScrollPane>
  );
}

function Card({ template, title, icon: Icon }: { template: Template; title: string; icon: TablerIcon }) {
  return (
    <Link to={`?${new URLSearchParams({ from: template.name })}`} className={classes.card}>
      <Icon size={20} aria-hidden />
      <strong>{title}</strong>
      <span>{template.description}</span>
    </Link>
  );
}
