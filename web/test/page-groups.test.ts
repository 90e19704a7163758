// Running a group, and dealing with people, on the chat page.
import assert from "node:assert/strict";
import { test } from "node:test";

import { startBrowser, Tab } from "./support/browser.js";
import { startDev } from "./support/server.js";
import { eventually } from "./support/wait.js";

const [dev, browser] = await Promise.all([startDev(), startBrowser()]);

async function setting(tab: Tab, ...buttons: string[]): Promise<void> {
  await tab.button("Settings").click();
  for (const name of buttons) await tab.inDialog(name);
}

test("a group is made, run and ended", async (t) => {
  await dev.group(["ana", "bernard"], "Earlier");
  const [ana, ben] = [await Tab.signIn(t, browser, dev.url, "ana"), await Tab.signIn(t, browser, dev.url, "bernard")];

  await t.test("a typo in a name is caught, and a retry makes one group", async () => {
    await ana.button("New conversation").click();
    await ana.page.getByRole("radio", { name: "Group" }).check();
    await ana.page.getByLabel("Group name").fill("Launch");
    for (const [typed, said] of [["Bernadr", "Did you mean “bernard”?"], ["bernard cy", "Is “bernard cy” one person?"]] as const) {
      await ana.page.getByLabel("Members, with").fill(typed);
      await ana.button("Create group").click();
      await ana.sees(said);
    }
    // The server makes the group, and a proxy then spoils its answer.
    await ana.page.evaluate(`{ const real = fetch; fetch = async (...args) => { const answer = await real(...args); if (args[1].method !== "POST") return answer; fetch = real; return new Response("", { status: 404 }) } }`);
    await ana.page.getByLabel("Members, with").fill("bernard");
    await ana.button("Create group").click();
    await ben.row("Launch").waitFor();
    await ana.button("Create group").click();
    await ana.sees("ana started this conversation");
    assert.equal((await dev.call<{ conversations: [] }>("GET", "/v1/conversations", undefined, "ana")).conversations.length, 2);
  });

  await t.test("a link invites, and an admin removes", async () => {
    await ana.button("Members").click();
    await ana.inDialog("Make an invite link");
    const cy = await Tab.signIn(t, browser, await ana.page.getByLabel("Anyone with this link").inputValue(), "cy");
    await cy.inDialog("Join");
    await cy.page.getByLabel("Write a message").fill("a long farewell");
    await ana.sees("cy joined");
    await ana.inDialog("Remove cy");
    await ana.inDialog("Remove");
    await cy.sees("You are no longer in “Launch”.");
    await cy.hasInBox("a long farewell", "What you wrote and could not send");
    await ana.sees("ana removed cy");
    await ana.inDialog("Close");
  });

  await t.test("it is renamed, handed over, left, archived and deleted", async () => {
    await setting(ana);
    await ana.page.getByLabel("Group name").fill("Lift-off");
    await ana.inDialog("Rename");
    await ben.row("Lift-off").click();
    await ben.sees("ana renamed this conversation to “Lift-off”");
    await setting(ana, "Leave", "Leave");
    await ana.sees("You are the only owner.");
    await ana.inDialog("Close");
    await eventually(async () => assert.equal(await ana.page.evaluate(() => document.activeElement?.tagName), "TEXTAREA"));
    await ana.button("Members").click();
    await ana.page.getByLabel("Role of bernard").selectOption("owner");
    await ben.sees("bernard is now an owner");
    await ana.inDialog("Close");
    await setting(ana, "Leave", "Leave");
    await ben.sees("ana left");

    await setting(ben, "Archive");
    await ben.sees("This conversation is archived.");
    await ben.page.locator("summary").click();
    await ben.page.locator("details").getByText("Lift-off").waitFor();
    await setting(ben, "Delete", "Delete for everyone");
    await ben.row("Lift-off").waitFor({ state: "detached" });
  });
});

test("a message is pinned and reported, its sender blocked, and then suspended", async (t) => {
  const { id } = await dev.call<{ id: string }>("POST", "/v1/conversations", { type: "dm", members: ["dee", "eli"] });
  await dev.say(id, "buy now", "eli");
  const [dee, eli] = [await Tab.signIn(t, browser, dev.url, "dee"), await Tab.signIn(t, browser, dev.url, "eli")];
  await dee.row("eli").click();
  await eli.row("dee").click();
  await dee.choose("buy now", "Pin");
  await eli.message("buy now").getByRole("img", { name: "Pinned" }).waitFor();
  await dee.choose("buy now", "Report");
  await dee.page.getByLabel("What is wrong with it?").fill("spam");
  await dee.inDialog("Send the report");
  await eventually(async () => assert.match(JSON.stringify(await dev.call("GET", "/v1/reports")), /"reason":"spam"/));
  await eventually(async () => assert.equal(await dee.page.evaluate(() => document.activeElement?.tagName), "TEXTAREA"));

  await setting(dee, "Block", "Block");
  await eli.sees("You can't write to this person.");
  await dee.sees("Blocked");
  await setting(dee, "Unblock");
  await eli.page.getByLabel("Write a message").waitFor();
  await dev.call("PUT", "/v1/users/eli/suspension", { reason: "too much spam" });
  await eli.sees(/suspended: too much spam/);
});
