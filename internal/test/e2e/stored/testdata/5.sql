-- {"Port":"41081","Listed":[{"confirmed":"no","documents":["00001003"],"functions":["BAPI_FLCUST_CREATEFROMDATA"],"idempotency_key":"crashed in a commit","logon":"SBX/001","reason":"the server ended while it waited for SAP's answer","sap_user":"DEVELOPER","started":"2027-01-04T13:57:51.760148Z","state":"unknown","transaction_id":"tx_3maypgdev3t7zjmheaorfadgo6","updated":"2027-01-04T13:57:52.248398Z"},{"confirmed":"no","documents":[],"functions":["BAPI_FLCUST_CREATEFROMDATA"],"logon":"SBX/001","reason":"the server ended","sap_user":"DEVELOPER","started":"2027-01-04T13:57:51.51951Z","state":"lost","transaction_id":"tx_pfkvybum45pyxkxtaag3sqgcwp","updated":"2027-01-04T13:57:52.244415Z"},{"confirmed":"no","documents":[],"functions":["Z_DEMO_FAIL"],"idempotency_key":"failed","logon":"SBX/001","may_have_saved":true,"reason":"SAP's update failed (see SM13): The update failed and nothing was saved (E S\u0026 150)","sap_user":"DEVELOPER","started":"2027-01-04T13:57:51.482042Z","state":"failed","transaction_id":"tx_rxhed6ew7v6shgmcia2ua3xd6k","updated":"2027-01-04T13:57:51.483726Z"},{"confirmed":"no","documents":[],"functions":["BAPI_FLCUST_CREATEFROMDATA"],"logon":"SBX/001","reason":"BAPI_FLCUST_CREATEFROMDATA: Errors occurred (E BC_IBF 001); Field CUSTNAME must be filled (E BC_IBF 151); Field CITY must be filled (E BC_IBF 151)","sap_user":"DEVELOPER","started":"2027-01-04T13:57:51.440671Z","state":"rolled_back","transaction_id":"tx_cmy53cojfkclmdnnqbnuvizjms","updated":"2027-01-04T13:57:51.45239Z"},{"confirmed":"no","documents":["00001002","00000001"],"functions":["BAPI_FLCUST_CREATEFROMDATA","Z_DEMO_ALL_TYPES","BAPI_FLCUST_CHANGE"],"idempotency_key":"unknown","logon":"SBX/001","may_have_saved":true,"reason":"BAPI_TRANSACTION_COMMIT: communication failure RFC_COMMUNICATION_FAILURE: \nLOCATION    CPIC (TCP/IP) on local host with Unicode\nERROR       connection to partner '127.0.0.1' broken\nRELEASE     753\nCOMPONENT   NI (network interface)\nRC          223\n","sap_user":"DEVELOPER","started":"2027-01-04T13:57:51.414849Z","state":"unknown","transaction_id":"tx_wls62l5mfm3vue2yd5h6ypwww7","updated":"2027-01-04T13:57:51.431586Z"},{"confirmed":"no","documents":["00001001","00000001"],"functions":["BAPI_FLCUST_CREATEFROMDATA","Z_DEMO_ALL_TYPES","BAPI_FLCUST_CHANGE"],"idempotency_key":"committed","logon":"SBX/001","may_have_saved":true,"sap_user":"DEVELOPER","started":"2027-01-04T13:57:51.329527Z","state":"committed","transaction_id":"tx_66mt335fdbxrykowb4wlhof5n2","updated":"2027-01-04T13:57:51.406284Z"}],"Answer":"[{\"function_name\":\"BAPI_FLCUST_CREATEFROMDATA\",\"status\":\"ok\",\"messages\":[{\"type\":\"S\",\"id\":\"BC_IBF\",\"number\":\"000\",\"message\":\"Method was executed successfully\"}],\"result\":{\"CUSTOMERNUMBER\":\"00001001\",\"EXTENSION_IN\":[]}},{\"function_name\":\"Z_DEMO_ALL_TYPES\",\"status\":\"ok\",\"messages\":[],\"result\":{\"OUTPUT\":{\"F_TIMS\":\"00:00:00\",\"F_DEC\":\"1.50\",\"F_INT1\":0,\"F_INT2\":0,\"F_INT4\":0,\"F_INT8\":\"0\",\"F_FLTP\":0,\"F_DECF34\":\"0\",\"F_RAW\":\"00000000\",\"F_ITEMS\":{\"columns\":[\"ID\",\"TEXT\",\"AMOUNT\"],\"rows\":[[0,\"00001001\",\"0.00\"]]}}}},{\"function_name\":\"BAPI_FLCUST_CHANGE\",\"status\":\"ok\",\"messages\":[{\"type\":\"S\",\"id\":\"BC_IBF\",\"number\":\"000\",\"message\":\"Method was executed successfully\"}],\"result\":{\"EXTENSION_IN\":[]},\"adjusted\":[{\"path\":\"CUSTOMER_DATA_X\",\"from\":\"\",\"to\":\"STREET=X\",\"reason\":\"fill_change_flags\"}]}]","Tokens":{"ann":"rfcmcp_n_ppqeeoclakm7fddl2xccnxdehwad7n6kir2rk2wupcb2k333kbrv","expired":"rfcmcp_n_v47oc4ibl7v6xqrtf532l7q6sfvcjm4a5u5usbnq47ugeup7sdd2","own user":"rfcmcp_n_5tpmi3rdyznqh4wi24u46qb2rao6kxtxygulhxtljnmauc4iaumh","read-only":"rfcmcp_n_p3nno5xtlqi6amdxxjhjj2fj3bn7cbowddidog5elxrs4jpzqncf","replaced":"rfcmcp_n_xpdlvo54ao4nfkxfabzattt2bpagrbfvhqvpd6gb4z6gtyyblpba","revoked":"rfcmcp_n_oueisv4rgdd3hknxadb3hxcdc2zsscviagmmj4lvnlyvha7ndhn7"},"HasSAPUsers":true,"Shared":{"Session":"TPTM6LL3I35NBAJ52D6HWZTVVKG3JNURCTGSIUXWA45LHOZ447HI","Approval":"ap_c2va4vjjb5b7","Loads":{"with-ref.csv":"load_3kut5ka2bnq63nvc","without-ref.csv":"load_2zq2yg245bnz2vkb"}}}
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.approvals (
    id text NOT NULL,
    fingerprint text NOT NULL,
    caller text NOT NULL,
    system_name text NOT NULL,
    state text NOT NULL,
    decided_by text NOT NULL,
    reason text NOT NULL,
    created_us bigint NOT NULL,
    decided_us bigint NOT NULL,
    used_us bigint NOT NULL,
    expires_us bigint NOT NULL,
    overview text NOT NULL,
    details text NOT NULL
);
CREATE TABLE public.console_sessions (
    hash text NOT NULL,
    caller text NOT NULL,
    sealed bytea NOT NULL,
    expires_us bigint NOT NULL
);
CREATE TABLE public.documents (
    transaction_id text NOT NULL,
    "position" integer NOT NULL,
    number text NOT NULL,
    search_key text NOT NULL
);
CREATE TABLE public.journal (
    only_row integer NOT NULL,
    id text NOT NULL,
    moved boolean NOT NULL
);
CREATE TABLE public.rfc_mcp_formats (
    part text NOT NULL,
    version integer NOT NULL
);
CREATE TABLE public.rfc_mcp_records (
    kind text NOT NULL,
    key text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.sap_passwords (
    caller text NOT NULL,
    system text NOT NULL,
    sap_user text NOT NULL,
    key_id text NOT NULL,
    sealed bytea NOT NULL,
    given_us bigint NOT NULL,
    expires_us bigint NOT NULL
);
CREATE TABLE public.tokens (
    name text NOT NULL,
    generation integer NOT NULL,
    hash text NOT NULL,
    secret text NOT NULL,
    read_only boolean NOT NULL,
    systems text NOT NULL,
    created_us bigint NOT NULL,
    expires_us bigint NOT NULL,
    revoked boolean NOT NULL,
    approver boolean DEFAULT false NOT NULL,
    admin boolean DEFAULT false NOT NULL,
    sap_user text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.transactions (
    id text NOT NULL,
    scope text NOT NULL,
    caller text NOT NULL,
    owner text NOT NULL,
    state text NOT NULL,
    functions text NOT NULL,
    reason text NOT NULL,
    may_have_saved boolean NOT NULL,
    messages text NOT NULL,
    idempotency_key text,
    text_hash text NOT NULL,
    answer text NOT NULL,
    started_us bigint NOT NULL,
    updated_us bigint NOT NULL,
    logon text NOT NULL,
    values_hash text DEFAULT ''::text NOT NULL,
    address text DEFAULT ''::text NOT NULL,
    sap_database text DEFAULT ''::text NOT NULL,
    not_awaited boolean DEFAULT false NOT NULL,
    write_messages text DEFAULT '[]'::text NOT NULL,
    confirmed text DEFAULT ''::text NOT NULL,
    confirmed_by text DEFAULT ''::text NOT NULL,
    approval_id text DEFAULT ''::text NOT NULL,
    resolution text DEFAULT 'null'::text NOT NULL,
    sap_user text DEFAULT ''::text NOT NULL
);
INSERT INTO public.approvals (id, fingerprint, caller, system_name, state, decided_by, reason, created_us, decided_us, used_us, expires_us, overview, details) VALUES ('ap_c2va4vjjb5b7', 'a74b15872ce711b367b4dfea3def7e95d1103693121289f26c0c38489aa4dfb7', 'local', 'default', 'waiting', '', '', 1799071070632899, 0, 0, 1799085470630150, '{"system_id":"SBX","client":"001","production":false,"title":"Post BAPI_FLCUST_CREATEFROMDATA","summary":["Customer name (CUSTOMER_DATA.CUSTNAME): waiting","City (CUSTOMER_DATA.CITY): Bonn","Country key (CUSTOMER_DATA.COUNTR): DE"]}', '{"calls":[{"function_name":"BAPI_FLCUST_CREATEFROMDATA","groups":[{"name":"CUSTOMER_DATA","label":"Data of a flight customer","columns":[{"name":"CUSTNAME","label":"Customer name"},{"name":"CITY","label":"City"},{"name":"COUNTR","label":"Country key"}],"rows":[["waiting","Bonn","DE"]]}]}]}');
INSERT INTO public.console_sessions (hash, caller, sealed, expires_us) VALUES ('c17ccd9a2791f1461e27ff05dd6c5b36b677138f8510603d0bf08f152db5e45a', 'ann', '\xd166d9c3004884dd32a434c2fa84ba15a3810be9a8f67ba80e1a8ed84d0e90d1955e494844a0f808beab4264c17e7b47b62de58d7e4fc1202f777f7c441c0806d4b44b4757186c9e6db33f11dad3f1bc7bea612c0e65772b6171d55651326a65b57ea1d11b', 7258118400000000);
INSERT INTO public.documents (transaction_id, "position", number, search_key) VALUES ('tx_bl267e4dncxnt2kcowu72rs3yt', 0, '00001001', '1001');
INSERT INTO public.documents (transaction_id, "position", number, search_key) VALUES ('tx_dvq67bz3yr63yl4nerubydfwac', 0, '00001002', '1002');
INSERT INTO public.documents (transaction_id, "position", number, search_key) VALUES ('tx_66mt335fdbxrykowb4wlhof5n2', 0, '00001001', '1001');
INSERT INTO public.documents (transaction_id, "position", number, search_key) VALUES ('tx_66mt335fdbxrykowb4wlhof5n2', 1, '00000001', '1');
INSERT INTO public.documents (transaction_id, "position", number, search_key) VALUES ('tx_wls62l5mfm3vue2yd5h6ypwww7', 0, '00001002', '1002');
INSERT INTO public.documents (transaction_id, "position", number, search_key) VALUES ('tx_wls62l5mfm3vue2yd5h6ypwww7', 1, '00000001', '1');
INSERT INTO public.documents (transaction_id, "position", number, search_key) VALUES ('tx_3maypgdev3t7zjmheaorfadgo6', 0, '00001003', '1003');
INSERT INTO public.journal (only_row, id, moved) VALUES (1, 'NQTH46IMPPUCX6LQBYRAJ5X5GM', false);
INSERT INTO public.rfc_mcp_formats (part, version) VALUES ('tokens', 3);
INSERT INTO public.rfc_mcp_formats (part, version) VALUES ('passwords', 1);
INSERT INTO public.rfc_mcp_formats (part, version) VALUES ('console', 1);
INSERT INTO public.rfc_mcp_formats (part, version) VALUES ('records', 1);
INSERT INTO public.rfc_mcp_formats (part, version) VALUES ('journal', 5);
INSERT INTO public.rfc_mcp_records (kind, key, value) VALUES ('.977ea1149fcc33d3.load.json', 'load_3kut5ka2bnq63nvc', '{"format":1,"caller":"local","system":"default","function":"BAPI_FLCUST_CREATEFROMDATA","file":"with-ref.csv","batch":"","commit":true,"file_hash":"82c20c98721aadcbcc6d1c3735ffbc5a2d5d1800c16132ab6113cea19f1560fd","started":"2027-01-04T13:57:50.101822987Z","updated":"2027-01-04T13:57:50.324436472Z","report":{"load_id":"load_3kut5ka2bnq63nvc","state":"finished","counts":{"valid":0,"posted":1,"already_posted":0,"failed":0,"unknown":0,"not_run":0},"problems":[],"out":"with-ref-result.csv"}}');
INSERT INTO public.rfc_mcp_records (kind, key, value) VALUES ('.977ea1149fcc33d3.load.json', 'load_2zq2yg245bnz2vkb', '{"format":1,"caller":"local","system":"default","function":"BAPI_FLCUST_CREATEFROMDATA","file":"without-ref.csv","batch":"","commit":true,"file_hash":"0390b423c84f57fb84d20229670f620830aa2dcfd886e2a1771cf5c279a2c0b9","started":"2027-01-04T13:57:50.348891727Z","updated":"2027-01-04T13:57:50.407551707Z","report":{"load_id":"load_2zq2yg245bnz2vkb","state":"finished","counts":{"valid":0,"posted":1,"already_posted":0,"failed":0,"unknown":0,"not_run":0},"problems":[],"out":"without-ref-result.csv"}}');
INSERT INTO public.rfc_mcp_records (kind, key, value) VALUES ('.stop.json', 'I4R25LTFXFSCBJDEKKNKZGEYVU', '{"format":2,"at":"2027-01-04T13:57:50.740490331Z","endpoints":["ashost=127.0.0.1 sysnr=00 gwserv=41081"],"client":"001","user":"DEVELOPER","salt":"I4R25LTFXFSCBJDEKKNKZGEYVU","argon2id":"5hwIs4+5Txa9sXAgJ9wXMB5B7W7l2uieiPZX0DUru7w=","address":"b57caa0147251392848ff3320adb2aa1","addresses":["b57caa0147251392848ff3320adb2aa1"],"label":"127.0.0.1, client 001","route":"rfc","settings":"4f53cda18c2baa0c0354bb5f9a3ecbe5","reason":"Name or password is incorrect (repeat logon)"}');
INSERT INTO public.rfc_mcp_records (kind, key, value) VALUES ('.accepted.json', 'b5b3bf77b6d5b933982aac268ef9fb0a-38db14398221e790', '{"format":1,"password_check":192}');
INSERT INTO public.rfc_mcp_records (kind, key, value) VALUES ('.address.json', 'b5b3bf77b6d5b933982aac268ef9fb0a', '{"format":1,"system_id":"SBX","client":"800","markers":["system-bf12389423eab9cd-800"],"endpoint":"ashost=127.0.0.1 sysnr=00 gwserv=41081"}');
INSERT INTO public.rfc_mcp_records (kind, key, value) VALUES ('.switch.json', 'b5b3bf77b6d5b933982aac268ef9fb0a-SBX-800', '{"format":2,"marker":"system-bf12389423eab9cd-800","address":"b5b3bf77b6d5b933982aac268ef9fb0a","label":"127.0.0.1, client 800","system_id":"SBX","client":"800","confirmed":true}');
INSERT INTO public.rfc_mcp_records (kind, key, value) VALUES ('.accepted.json', 'b57caa0147251392848ff3320adb2aa1-38db14398221e790', '{"format":1,"password_check":192}');
INSERT INTO public.rfc_mcp_records (kind, key, value) VALUES ('.address.json', 'b57caa0147251392848ff3320adb2aa1', '{"format":1,"system_id":"SBX","client":"001","database":"HDB sandbox","markers":["system-bf12389423eab9cd-001"],"endpoint":"ashost=127.0.0.1 sysnr=00 gwserv=41081"}');
INSERT INTO public.sap_passwords (caller, system, sap_user, key_id, sealed, given_us, expires_us) VALUES ('mueller', 'default', 'MÜLLER', '94eaccacf88ed9cd', '\xba329d8637e72988fb9a36cd70edf4d826a478cbd555293636c3e25d5662beb073a69a61a284', 1799071069969057, 4952671069969057);
INSERT INTO public.tokens (name, generation, hash, secret, read_only, systems, created_us, expires_us, revoked, approver, admin, sap_user) VALUES ('ann', 1, '8668b5f957eea23d98b63900ff7b6e15845fdf7b4e2f38c195a507660ad4f1fb', '', false, '', 1799071069543464, 0, false, false, false, '');
INSERT INTO public.tokens (name, generation, hash, secret, read_only, systems, created_us, expires_us, revoked, approver, admin, sap_user) VALUES ('bob', 1, 'c52abdb7adbf6e1972b9e6cd6900e153c3c84db1c2432dd125e86974a9b6c326', '', false, '', 1799071069613562, 0, true, false, false, '');
INSERT INTO public.tokens (name, generation, hash, secret, read_only, systems, created_us, expires_us, revoked, approver, admin, sap_user) VALUES ('bob', 2, '949923fea335e15d4ff51e031455a65c1c525829eaf9ec016a443a72117d6258', '', true, '', 1799071069721271, 0, false, false, false, '');
INSERT INTO public.tokens (name, generation, hash, secret, read_only, systems, created_us, expires_us, revoked, approver, admin, sap_user) VALUES ('eve', 1, 'ef0310b8a6a9f0d21ad85f8c5a5819ffdc6e5793acc544b428175ce739e372be', '', false, '', 1799071069800159, 1799071070799897, false, false, false, '');
INSERT INTO public.tokens (name, generation, hash, secret, read_only, systems, created_us, expires_us, revoked, approver, admin, sap_user) VALUES ('mueller', 1, 'd8a84ab4337a28481add7e26857af2f8d6f036e08bc57045ecd1388682b7d2e4', '', false, '', 1799071069933330, 0, false, false, false, 'MÜLLER');
INSERT INTO public.transactions (id, scope, caller, owner, state, functions, reason, may_have_saved, messages, idempotency_key, text_hash, answer, started_us, updated_us, logon, values_hash, address, sap_database, not_awaited, write_messages, confirmed, confirmed_by, approval_id, resolution, sap_user) VALUES ('tx_bl267e4dncxnt2kcowu72rs3yt', 'bf12389423eab9cd-001', 'local', 'IUWSFINNABGWVAGMS5IQYOMKFV', 'committed', '["BAPI_FLCUST_CREATEFROMDATA"]', '', false, '[]', 'load|BAPI_FLCUST_CREATEFROMDATA||Ä-01', 'kdeff3495c7b91c32c30fa3ea26bfb63b', '{"format":2}
{"function":"BAPI_FLCUST_CREATEFROMDATA","status":"ok","waits_for_commit":true,"messages":[{"type":"S","id":"BC_IBF","number":"000","message":"Method was executed successfully"}],"outputs":[{"name":"CUSTOMERNUMBER","kind":"NUMC","texts":["00001001"],"role":"data"},{"name":"EXTENSION_IN","kind":"TABLE","tables":[{}],"role":"data"},{"name":"RETURN","kind":"TABLE","tables":[{"rows":1,"columns":[{"name":"TYPE","kind":"CHAR","texts":["S"]},{"name":"ID","kind":"CHAR","texts":["BC_IBF"]},{"name":"MESSAGE","kind":"CHAR","texts":["Method was executed successfully"]},{"name":"ROW","kind":"INT4","texts":["0"]},{"name":"SYSTEM","kind":"CHAR","texts":["SBXCLNT001"]}]}],"role":"messages"}]}
', 1799071070297136, 1799071070313919, 'SBX/001', '', 'b57caa0147251392848ff3320adb2aa1', 'HDB sandbox', false, '[{"type":"S","id":"BC_IBF","number":"000","message":"Method was executed successfully"}]', 'no', '', '', 'null', 'DEVELOPER');
INSERT INTO public.transactions (id, scope, caller, owner, state, functions, reason, may_have_saved, messages, idempotency_key, text_hash, answer, started_us, updated_us, logon, values_hash, address, sap_database, not_awaited, write_messages, confirmed, confirmed_by, approval_id, resolution, sap_user) VALUES ('tx_dvq67bz3yr63yl4nerubydfwac', 'bf12389423eab9cd-001', 'local', 'IUWSFINNABGWVAGMS5IQYOMKFV', 'committed', '["BAPI_FLCUST_CREATEFROMDATA"]', '', false, '[]', 'load-content|BAPI_FLCUST_CREATEFROMDATA||ke474e21852250fbb17ca25d8e6184189', 'ke474e21852250fbb17ca25d8e6184189', '{"format":2}
{"function":"BAPI_FLCUST_CREATEFROMDATA","status":"ok","waits_for_commit":true,"messages":[{"type":"S","id":"BC_IBF","number":"000","message":"Method was executed successfully"}],"outputs":[{"name":"CUSTOMERNUMBER","kind":"NUMC","texts":["00001002"],"role":"data"},{"name":"EXTENSION_IN","kind":"TABLE","tables":[{}],"role":"data"},{"name":"RETURN","kind":"TABLE","tables":[{"rows":1,"columns":[{"name":"TYPE","kind":"CHAR","texts":["S"]},{"name":"ID","kind":"CHAR","texts":["BC_IBF"]},{"name":"MESSAGE","kind":"CHAR","texts":["Method was executed successfully"]},{"name":"ROW","kind":"INT4","texts":["0"]},{"name":"SYSTEM","kind":"CHAR","texts":["SBXCLNT001"]}]}],"role":"messages"}]}
', 1799071070376841, 1799071070385937, 'SBX/001', '', 'b57caa0147251392848ff3320adb2aa1', 'HDB sandbox', false, '[{"type":"S","id":"BC_IBF","number":"000","message":"Method was executed successfully"}]', 'no', '', '', 'null', 'DEVELOPER');
INSERT INTO public.transactions (id, scope, caller, owner, state, functions, reason, may_have_saved, messages, idempotency_key, text_hash, answer, started_us, updated_us, logon, values_hash, address, sap_database, not_awaited, write_messages, confirmed, confirmed_by, approval_id, resolution, sap_user) VALUES ('tx_66mt335fdbxrykowb4wlhof5n2', 'bf12389423eab9cd-001', 'ann', 'DGX74AZLKZWUWOVUKFHCUZGWZU', 'committed', '["BAPI_FLCUST_CREATEFROMDATA","Z_DEMO_ALL_TYPES","BAPI_FLCUST_CHANGE"]', '', true, '[]', 'committed', 'ca21704530ec1ef02c796837d42e6f1e47e048ee1f493fc5f8bcdd3fb2fcc7fb', '{"format":2}
{"function":"BAPI_FLCUST_CREATEFROMDATA","status":"ok","waits_for_commit":true,"messages":[{"type":"S","id":"BC_IBF","number":"000","message":"Method was executed successfully"}],"outputs":[{"name":"CUSTOMERNUMBER","kind":"NUMC","texts":["00001001"],"role":"data"},{"name":"EXTENSION_IN","kind":"TABLE","tables":[{}],"role":"data"},{"name":"RETURN","kind":"TABLE","tables":[{"rows":1,"columns":[{"name":"TYPE","kind":"CHAR","texts":["S"]},{"name":"ID","kind":"CHAR","texts":["BC_IBF"]},{"name":"MESSAGE","kind":"CHAR","texts":["Method was executed successfully"]},{"name":"ROW","kind":"INT4","texts":["0"]},{"name":"SYSTEM","kind":"CHAR","texts":["SBXCLNT001"]}]}],"role":"messages"}]}
{"function":"Z_DEMO_ALL_TYPES","status":"ok","outputs":[{"name":"OUTPUT","kind":"STRUCTURE","tables":[{"rows":1,"columns":[{"name":"F_TIMS","kind":"TIMS","texts":["000000"]},{"name":"F_DEC","kind":"DEC","texts":["1.50"]},{"name":"F_INT1","kind":"INT1","texts":["0"]},{"name":"F_INT2","kind":"INT2","texts":["0"]},{"name":"F_INT4","kind":"INT4","texts":["0"]},{"name":"F_INT8","kind":"INT8","texts":["0"]},{"name":"F_FLTP","kind":"FLTP","texts":["0"]},{"name":"F_DECF34","kind":"DECFLOAT34","texts":["0"]},{"name":"F_RAW","kind":"RAW","bytes":["AAAAAA=="]},{"name":"F_ITEMS","kind":"TABLE","tables":[{"rows":1,"columns":[{"name":"ID","kind":"INT4","texts":["0"]},{"name":"TEXT","kind":"CHAR","texts":["00001001"]},{"name":"AMOUNT","kind":"DEC","texts":["0.00"]}]}]}]}],"role":"data"}]}
{"function":"BAPI_FLCUST_CHANGE","status":"ok","waits_for_commit":true,"messages":[{"type":"S","id":"BC_IBF","number":"000","message":"Method was executed successfully"}],"outputs":[{"name":"EXTENSION_IN","kind":"TABLE","tables":[{}],"role":"data"},{"name":"RETURN","kind":"TABLE","tables":[{"rows":1,"columns":[{"name":"TYPE","kind":"CHAR","texts":["S"]},{"name":"ID","kind":"CHAR","texts":["BC_IBF"]},{"name":"MESSAGE","kind":"CHAR","texts":["Method was executed successfully"]},{"name":"ROW","kind":"INT4","texts":["0"]},{"name":"SYSTEM","kind":"CHAR","texts":["SBXCLNT001"]}]}],"role":"messages"}],"adjusted":[{"path":"CUSTOMER_DATA_X","from":"","to":"STREET=X","reason":"fill_change_flags"}]}
', 1799071071329527, 1799071071406284, 'SBX/001', '283578af14e728027e2a3267f4000f3a05b853c5b38092f671ff5b15b519d39a', 'b57caa0147251392848ff3320adb2aa1', 'HDB sandbox', false, '[{"type":"S","id":"BC_IBF","number":"000","message":"Method was executed successfully"},{"type":"S","id":"BC_IBF","number":"000","message":"Method was executed successfully"}]', 'no', '', '', 'null', 'DEVELOPER');
INSERT INTO public.transactions (id, scope, caller, owner, state, functions, reason, may_have_saved, messages, idempotency_key, text_hash, answer, started_us, updated_us, logon, values_hash, address, sap_database, not_awaited, write_messages, confirmed, confirmed_by, approval_id, resolution, sap_user) VALUES ('tx_wls62l5mfm3vue2yd5h6ypwww7', 'bf12389423eab9cd-001', 'ann', 'DGX74AZLKZWUWOVUKFHCUZGWZU', 'unknown', '["BAPI_FLCUST_CREATEFROMDATA","Z_DEMO_ALL_TYPES","BAPI_FLCUST_CHANGE"]', 'BAPI_TRANSACTION_COMMIT: communication failure RFC_COMMUNICATION_FAILURE: 
LOCATION    CPIC (TCP/IP) on local host with Unicode
ERROR       connection to partner ''127.0.0.1'' broken
RELEASE     753
COMPONENT   NI (network interface)
RC          223
', true, '[]', 'unknown', '17029392281698c0d5fb91dfb64a1477cd62733d74794ff8cc662d78831103b7', '{"format":2}
{"function":"BAPI_FLCUST_CREATEFROMDATA","status":"ok","waits_for_commit":true,"messages":[{"type":"S","id":"BC_IBF","number":"000","message":"Method was executed successfully"}],"outputs":[{"name":"CUSTOMERNUMBER","kind":"NUMC","texts":["00001002"],"role":"data"},{"name":"EXTENSION_IN","kind":"TABLE","tables":[{}],"role":"data"},{"name":"RETURN","kind":"TABLE","tables":[{"rows":1,"columns":[{"name":"TYPE","kind":"CHAR","texts":["S"]},{"name":"ID","kind":"CHAR","texts":["BC_IBF"]},{"name":"MESSAGE","kind":"CHAR","texts":["Method was executed successfully"]},{"name":"ROW","kind":"INT4","texts":["0"]},{"name":"SYSTEM","kind":"CHAR","texts":["SBXCLNT001"]}]}],"role":"messages"}]}
{"function":"Z_DEMO_ALL_TYPES","status":"ok","outputs":[{"name":"OUTPUT","kind":"STRUCTURE","tables":[{"rows":1,"columns":[{"name":"F_TIMS","kind":"TIMS","texts":["000000"]},{"name":"F_DEC","kind":"DEC","texts":["1.50"]},{"name":"F_INT1","kind":"INT1","texts":["0"]},{"name":"F_INT2","kind":"INT2","texts":["0"]},{"name":"F_INT4","kind":"INT4","texts":["0"]},{"name":"F_INT8","kind":"INT8","texts":["0"]},{"name":"F_FLTP","kind":"FLTP","texts":["0"]},{"name":"F_DECF34","kind":"DECFLOAT34","texts":["0"]},{"name":"F_RAW","kind":"RAW","bytes":["AAAAAA=="]},{"name":"F_ITEMS","kind":"TABLE","tables":[{"rows":1,"columns":[{"name":"ID","kind":"INT4","texts":["0"]},{"name":"TEXT","kind":"CHAR","texts":["00001002"]},{"name":"AMOUNT","kind":"DEC","texts":["0.00"]}]}]}]}],"role":"data"}]}
{"function":"BAPI_FLCUST_CHANGE","status":"ok","waits_for_commit":true,"messages":[{"type":"S","id":"BC_IBF","number":"000","message":"Method was executed successfully"}],"outputs":[{"name":"EXTENSION_IN","kind":"TABLE","tables":[{}],"role":"data"},{"name":"RETURN","kind":"TABLE","tables":[{"rows":1,"columns":[{"name":"TYPE","kind":"CHAR","texts":["S"]},{"name":"ID","kind":"CHAR","texts":["BC_IBF"]},{"name":"MESSAGE","kind":"CHAR","texts":["Method was executed successfully"]},{"name":"ROW","kind":"INT4","texts":["0"]},{"name":"SYSTEM","kind":"CHAR","texts":["SBXCLNT001"]}]}],"role":"messages"}],"adjusted":[{"path":"CUSTOMER_DATA_X","from":"","to":"STREET=X","reason":"fill_change_flags"}]}
', 1799071071414849, 1799071071431586, 'SBX/001', '69d01de9a5b9d1660d2847b31779b81fc026bc2665fbd287c6422d3a81df554d', 'b57caa0147251392848ff3320adb2aa1', 'HDB sandbox', false, '[{"type":"S","id":"BC_IBF","number":"000","message":"Method was executed successfully"},{"type":"S","id":"BC_IBF","number":"000","message":"Method was executed successfully"}]', 'no', '', '', 'null', 'DEVELOPER');
INSERT INTO public.transactions (id, scope, caller, owner, state, functions, reason, may_have_saved, messages, idempotency_key, text_hash, answer, started_us, updated_us, logon, values_hash, address, sap_database, not_awaited, write_messages, confirmed, confirmed_by, approval_id, resolution, sap_user) VALUES ('tx_cmy53cojfkclmdnnqbnuvizjms', 'bf12389423eab9cd-001', 'ann', 'DGX74AZLKZWUWOVUKFHCUZGWZU', 'rolled_back', '["BAPI_FLCUST_CREATEFROMDATA"]', 'BAPI_FLCUST_CREATEFROMDATA: Errors occurred (E BC_IBF 001); Field CUSTNAME must be filled (E BC_IBF 151); Field CITY must be filled (E BC_IBF 151)', false, '[{"type":"E","id":"BC_IBF","number":"001","message":"Errors occurred"},{"type":"E","id":"BC_IBF","number":"151","message":"Field CUSTNAME must be filled","parameter":"CUSTOMER_DATA","field":"CUSTNAME"},{"type":"E","id":"BC_IBF","number":"151","message":"Field CITY must be filled","parameter":"CUSTOMER_DATA","field":"CITY"},{"type":"E","id":"BC_IBF","number":"151","message":"Field COUNTR must be filled","parameter":"CUSTOMER_DATA","field":"COUNTR"}]', NULL, 'feb607dafc9ba89b6b84ddb46acab34d3a0cf6e992cea47386bd83275607ca7a', '', 1799071071440671, 1799071071452390, 'SBX/001', '', 'b57caa0147251392848ff3320adb2aa1', 'HDB sandbox', false, '[]', 'no', '', '', 'null', 'DEVELOPER');
INSERT INTO public.transactions (id, scope, caller, owner, state, functions, reason, may_have_saved, messages, idempotency_key, text_hash, answer, started_us, updated_us, logon, values_hash, address, sap_database, not_awaited, write_messages, confirmed, confirmed_by, approval_id, resolution, sap_user) VALUES ('tx_rxhed6ew7v6shgmcia2ua3xd6k', 'bf12389423eab9cd-001', 'ann', 'DGX74AZLKZWUWOVUKFHCUZGWZU', 'failed', '["Z_DEMO_FAIL"]', 'SAP''s update failed (see SM13): The update failed and nothing was saved (E S& 150)', true, '[{"type":"E","id":"S&","number":"150","message":"The update failed and nothing was saved"}]', 'failed', 'a9362633313bac88fe5efe9781aa3009c1a6fd10f465714309a85463d1706361', '{"format":2}
{"function":"Z_DEMO_FAIL","status":"ok","outputs":[{"name":"RETURN","kind":"TABLE","tables":[{}],"role":"messages"}]}
', 1799071071482042, 1799071071483726, 'SBX/001', '2a9cd0709d4a89a15956c532f41a88d334aa1ee770e59792428995053f775a59', 'b57caa0147251392848ff3320adb2aa1', 'HDB sandbox', false, '[]', 'no', '', '', 'null', 'DEVELOPER');
INSERT INTO public.transactions (id, scope, caller, owner, state, functions, reason, may_have_saved, messages, idempotency_key, text_hash, answer, started_us, updated_us, logon, values_hash, address, sap_database, not_awaited, write_messages, confirmed, confirmed_by, approval_id, resolution, sap_user) VALUES ('tx_pfkvybum45pyxkxtaag3sqgcwp', 'bf12389423eab9cd-001', 'ann', 'DGX74AZLKZWUWOVUKFHCUZGWZU', 'open', '["BAPI_FLCUST_CREATEFROMDATA"]', '', false, '[]', 'crashed in a write', 'a5971357184ce15882060801a87aebce40eb15087e47a59d1f93e061b24c776d', '', 1799071071519510, 1799071071519527, 'SBX/001', '57052a2fd7d01e964175969225c553c8ef042c853a7f08abd9616fbaad734d5c', 'b57caa0147251392848ff3320adb2aa1', 'HDB sandbox', false, '[]', 'no', '', '', 'null', 'DEVELOPER');
INSERT INTO public.transactions (id, scope, caller, owner, state, functions, reason, may_have_saved, messages, idempotency_key, text_hash, answer, started_us, updated_us, logon, values_hash, address, sap_database, not_awaited, write_messages, confirmed, confirmed_by, approval_id, resolution, sap_user) VALUES ('tx_3maypgdev3t7zjmheaorfadgo6', 'bf12389423eab9cd-001', 'ann', 'CICO4XG2ICXGKECFFSCV4QGDE3', 'committing', '["BAPI_FLCUST_CREATEFROMDATA"]', '', false, '[]', 'crashed in a commit', 'e0de662792127f8de14ce8e27cb170c82631db6d6c1a249344f358291e774c52', '{"format":2}
{"function":"BAPI_FLCUST_CREATEFROMDATA","status":"ok","waits_for_commit":true,"messages":[{"type":"S","id":"BC_IBF","number":"000","message":"Method was executed successfully"}],"outputs":[{"name":"CUSTOMERNUMBER","kind":"NUMC","texts":["00001003"],"role":"data"},{"name":"EXTENSION_IN","kind":"TABLE","tables":[{}],"role":"data"},{"name":"RETURN","kind":"TABLE","tables":[{"rows":1,"columns":[{"name":"TYPE","kind":"CHAR","texts":["S"]},{"name":"ID","kind":"CHAR","texts":["BC_IBF"]},{"name":"MESSAGE","kind":"CHAR","texts":["Method was executed successfully"]},{"name":"ROW","kind":"INT4","texts":["0"]},{"name":"SYSTEM","kind":"CHAR","texts":["SBXCLNT001"]}]}],"role":"messages"}]}
', 1799071071760148, 1799071071780413, 'SBX/001', '9b7698719624e97a07ea128e8e297e0a829b7b9e662b4c7b96eeab766caec5c9', 'b57caa0147251392848ff3320adb2aa1', 'HDB sandbox', false, '[{"type":"S","id":"BC_IBF","number":"000","message":"Method was executed successfully"}]', 'no', '', '', 'null', 'DEVELOPER');
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.console_sessions
    ADD CONSTRAINT console_sessions_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (transaction_id, "position");
ALTER TABLE ONLY public.journal
    ADD CONSTRAINT journal_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY public.rfc_mcp_formats
    ADD CONSTRAINT rfc_mcp_formats_pkey PRIMARY KEY (part);
ALTER TABLE ONLY public.rfc_mcp_records
    ADD CONSTRAINT rfc_mcp_records_pkey PRIMARY KEY (kind, key);
ALTER TABLE ONLY public.sap_passwords
    ADD CONSTRAINT sap_passwords_pkey PRIMARY KEY (caller, system);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (name, generation);
ALTER TABLE ONLY public.transactions
    ADD CONSTRAINT transactions_pkey PRIMARY KEY (id);
CREATE INDEX approvals_by_caller ON public.approvals USING btree (caller, created_us);
CREATE INDEX approvals_by_fingerprint ON public.approvals USING btree (fingerprint);
CREATE INDEX approvals_by_state ON public.approvals USING btree (state, expires_us);
CREATE INDEX approvals_by_time ON public.approvals USING btree (created_us);
CREATE INDEX console_sessions_by_caller ON public.console_sessions USING btree (caller, expires_us);
CREATE INDEX documents_by_number ON public.documents USING btree (search_key);
CREATE UNIQUE INDEX tokens_in_force ON public.tokens USING btree (name) WHERE (NOT revoked);
CREATE INDEX transactions_by_caller ON public.transactions USING btree (logon, caller, started_us);
CREATE INDEX transactions_by_key ON public.transactions USING btree (idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX transactions_by_state ON public.transactions USING btree (logon, state, started_us, caller) WHERE (state <> ALL (ARRAY['open'::text, 'committing'::text, 'committed'::text]));
CREATE INDEX transactions_by_time ON public.transactions USING btree (logon, started_us);
CREATE INDEX transactions_by_values ON public.transactions USING btree (values_hash) WHERE (values_hash <> ''::text);
CREATE INDEX transactions_in_window ON public.transactions USING btree (updated_us) WHERE ((values_hash <> ''::text) AND (idempotency_key IS NULL));
CREATE INDEX transactions_live ON public.transactions USING btree (logon, caller) WHERE (state = ANY (ARRAY['open'::text, 'committing'::text]));
