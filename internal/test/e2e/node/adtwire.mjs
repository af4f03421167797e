// Makes, with abap-adt-api, the calls that the walk in internal/tools/abaptools makes with
// our tools. The Go test compares the requests, so replies matter only where a
// later request is built from one.
import { ADTClient, parseServiceBinding } from "abap-adt-api";

const [url, terminal, ide, expires] = process.argv.slice(2);
const c = new ADTClient(url, "DEVELOPER", "sandbox", "001", "EN");
const user = "DEVELOPER";
const program = "/sap/bc/adt/programs/programs/zdemo_hello";
const source = program + "/source/main";
const text = await c.getObjectSource(source);
const sent = (call) => call.catch(() => {});

await c.usageReferenceSnippets(await c.usageReferences(program));
await c.usageReferences(source, 2, 5);
await c.findDefinition(source, text, 4, 6, 14);
await c.findDefinition(source, text, 2, 5, 13, true);
await c.codeCompletionElement(source, text, 2, 5);
await c.codeCompletion(source, "REPORT z.\nWRITE gree", 2, 10);
await c.abapDocumentation(source, text, 4, 0);
await c.prettyPrinter(text);
await c.fixEdits((await c.fixProposals(source, text, 2, 5))[0], text);

const rename = await c.renameEvaluate(source, 2, 5, 13);
await c.renameExecute(await c.renamePreview({ ...rename, newName: "text" }));
const range = { start: { line: 3, column: 0 }, end: { line: 4, column: 15 } };
await sent(c.extractMethodPreview({ ...(await c.extractMethodEvaluate(source, range)), name: "greet" }));

await c.unitTestRun(program, { harmless: true, dangerous: false, critical: false, short: true, medium: true, long: true });
await c.atcCustomizing();
await c.atcCheckVariant("HOUSE");
await sent(c.createAtcRun(await c.atcCheckVariant("PERFORMANCE_DB"), program));
await sent(c.atcWorklists("W1"));
await c.atcDocumentation("/sap/bc/adt/documentation/atc/documents/itemid/I1/index/7");
const proposal = await c.atcExemptProposal("atc:I1,7");
proposal.restriction.singlefinding = true;
await c.atcRequestExemption({ ...proposal, approver: "COLLEAGUE", reason: "FPOS", justification: "A <demo>" });
await c.runClass("zcl_demo");

await sent(c.feeds());
await sent(c.dumps());
await sent(c.dumps("and(equals(user,ANNA))"));
await sent(c.tracesList());
await sent(c.tracesListRequests());
await sent(c.tracesHitList("T%2c1"));
await sent(c.tracesDbAccess("T%2c1"));
await sent(c.tracesStatements("T%2c1", { withSystemEvents: false }));
const parametersId = await c.tracesSetParameters({
  allMiscAbapStatements: false, allProceduralUnits: true, allInternalTableEvents: false, allDynproEvents: false,
  description: "Slow", aggregate: true, explicitOnOff: false, withRfcTracing: false, allSystemKernelEvents: false,
  sqlTrace: false, allDbEvents: true, maxSizeForTraceFile: 30720, maxTimeForTracing: 1800,
});
await sent(c.tracesCreateConfiguration({
  description: "Slow", traceUser: user, traceClient: "001", processType: "HTTP", objectType: "URL", expires, maximalExecutions: 3, parametersId,
}));
await c.tracesDelete("/sap/bc/adt/runtime/traces/abaptraces/T%2c1");
await c.tracesDeleteConfiguration("T%2c1");

await c.debuggerSetBreakpoints("user", terminal, ide, "rfc-mcp", [source + "#start=3"], user);
await c.debuggerSetBreakpoints("user", terminal, ide, "rfc-mcp", [], user);
await c.debuggerListen("user", terminal, ide, user);
await c.debuggerAttach("user", "G1", user, true);
const { debuggerStack } = await import("abap-adt-api/build/api/debugger.js"); // the client's own method first asks discovery
await debuggerStack(c.httpClient);
await c.debuggerGoToStack("/sap/bc/adt/debugger/stack/type/ABAP/position/1");
await c.debuggerVariables(["LOGON", "ABSENT"]);
await c.debuggerVariables(["LOGON"]);
await c.debuggerChildVariables(["LOGON"]);
await c.debuggerSetVariableValue("LOGON", "X");
for (const step of ["stepInto", "stepOver", "stepReturn", "stepContinue", "terminateDebuggee"]) await sent(c.debuggerStep(step));
await c.debuggerStep("stepRunToLine", source + "#start=4");

const git = ["dev", "git-secret"];
const [repo] = await c.gitRepos();
await c.gitCreateRepo("ZDEMO", repo.url, "refs/heads/main", "SBXK900003", ...git);
await c.gitPullRepo(repo.key, "refs/heads/main", "SBXK900003", ...git);
const stage = await c.stageRepo(repo, ...git);
await c.pushRepo(repo, { ...stage, staged: stage.unstaged.slice(0, 1), unstaged: stage.unstaged.slice(1), comment: "Mend" }, ...git);
await c.switchRepoBranch(repo, "refs/heads/next", false, ...git);
await c.switchRepoBranch(repo, "refs/heads/fix/1", true, ...git);
await c.gitUnlinkRepo(repo.key);

await sent(c.bindingDetails(parseServiceBinding(await c.getObjectSource("/sap/bc/adt/businessservices/bindings/zui_v2"))));
await c.getObjectSource("/sap/bc/adt/businessservices/bindings/zui_v4");
await c.publishServiceBinding("ZUI_V2", "0001");
await c.unPublishServiceBinding("ZUI_V2", "0001");
await c.rapGenPublishService("ZUI_V4");
await c.rapGenGetSchema("uiservice", program, "$TMP");
const content = await c.rapGenGetContent("uiservice", program, "$TMP");
content.behavior.name = "ZBP_NOTE";
await c.rapGenValidateContent("uiservice", program, content);
await c.rapGenGenerate("uiservice", program, "", content);
await c.logout();
