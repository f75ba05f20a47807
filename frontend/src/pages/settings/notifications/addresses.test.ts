import { expect, test } from "vitest";
import { type Email, emailAddress, webhookAddress } from "./addresses";

const email: Email = {
  host: "mail.test",
  port: "",
  mode: "starttls",
  user: "",
  password: "",
  from: "a@x.test",
  to: "b@x.test",
};

test("a login cannot spill into the rest of an email address", () => {
  expect(emailAddress({ ...email, user: "a@x.test", password: "p@ss/?&#%41" })).toBe(
    "mailtos://a%40x.test:p%40ss%2F%3F%26%23%2541@mail.test?smtp=mail.test&mode=starttls&from=a%40x.test&to=b%40x.test",
  );
});

test("a relay needs neither a login nor encryption", () => {
  expect(emailAddress({ ...email, port: "25", mode: "insecure" })).toMatch(/^mailto:\/\/mail\.test:25\?/);
});

test.each([
  ["https://hooks.test/in", "", "jsons://hooks.test/in"],
  [" http://hooks.test:81/in#part ", "", "json://hooks.test:81/in"],
  ["https://hooks.test/?a=1&b=2", "Bearer x&y", "jsons://hooks.test/?-a=1&-b=2&+Authorization=Bearer%20x%26y"],
])("the webhook %s keeps its security, its query and its header", (url, authorization, address) => {
  expect(webhookAddress({ url, authorization })).toBe(address);
});
