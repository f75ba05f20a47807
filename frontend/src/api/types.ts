import type { components } from "./schema";

type Schemas = components["schemas"];

export type Approval = Schemas["Approval"];
export type ApprovalState = Schemas["ApprovalState"];
export type Artifact = Schemas["Artifact"];
export type AssetInput = Schemas["AssetInput"];
export type Attachment = Schemas["File"];
export type Attempt = Schemas["Attempt"];
export type AuditEntry = Schemas["AuditEntry"];
export type Briefing = Schemas["Briefing"];
export type Channel = Schemas["Channel"];
export type Consequence = Schemas["Consequence"];
export type Decision = Schemas["DecisionBody"]["decision"];
export type Definition = Schemas["Definition"];
export type Diagnostic = Schemas["Diagnostic"];
export type Execution = Schemas["Execution"];
export type ExecutionSummary = Schemas["ExecutionSummary"];
export type Fix = Schemas["Fix"];
export type Flow = Schemas["Flow"];
export type FolderEntry = Schemas["FolderEntry"];
export type Graph = Schemas["Graph"];
export type GraphNode = Schemas["GraphNode"];
export type Input = Schemas["Input"];
export type Invitation = Schemas["Invitation"];
export type InvitationPreview = Schemas["InvitationPreview"];
export type JournalEntry = Schemas["JournalEntry"];
export type ListedFlow = Schemas["ListedFlow"];
export type McpServer = Schemas["McpServer"];
export type McpServerBody = Schemas["McpServerBody"];
export type McpTool = Schemas["McpTool"];
export type Member = Schemas["Member"];
export type MemberDetail = Schemas["MemberDetail"];
export type Piece = Schemas["Piece"];
export type Problem = Schemas["Problem"];
export type Provider = Schemas["Provider"];
export type ProviderBody = Schemas["ProviderBody"];
export type ReceiptLink = Schemas["ReceiptLink"];
export type ReceiptedCall = Schemas["ReceiptedCall"];
export type RequestedCall = Schemas["RequestedCall"];
export type Role = Schemas["Role"];
export type Secret = Schemas["Secret"];
export type Session = Schemas["Session"];
export type Span = Schemas["Span"];
export type State = Schemas["State"];
export type Step = Schemas["Step"];
export type Token = Schemas["Token"];
export type ToolCall = Schemas["ToolCall"];
export type Topic = Schemas["Topic"];
export type Transcript = Schemas["Transcript"];
export type TranscriptEntry = Schemas["TranscriptEntry"];
export type Usage = Schemas["Usage"];
export type Vote = Schemas["Vote"];

/** Flows and agents are both versioned definitions, read and saved in the same way. */
export type Collection = "flows" | "agents";

export type AttemptId = { execution: string; step: string; n: number };
