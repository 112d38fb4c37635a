CREATE TABLE entries (
    workspace text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    live bigint NOT NULL,
    version bigint NOT NULL,
    closed_at double precision,
    body text NOT NULL
);
CREATE TABLE events (
    workspace text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    type text NOT NULL,
    at text NOT NULL,
    actor text NOT NULL,
    data text,
    message_id bigint,
    CONSTRAINT events_check CHECK (((data IS NULL) <> (message_id IS NULL)))
);
CREATE TABLE iacp_schema (
    version integer NOT NULL
);
CREATE TABLE keyed_values (
    collection text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL,
    expires_at double precision NOT NULL
);
CREATE TABLE messages (
    workspace text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    channel text NOT NULL COLLATE pg_catalog."C",
    thread bigint NOT NULL,
    sender text NOT NULL,
    written_at double precision NOT NULL,
    deleted bigint NOT NULL,
    body text NOT NULL,
    words text NOT NULL,
    lexemes tsvector NOT NULL
);
CREATE TABLE probe (
    id bigint NOT NULL,
    count bigint NOT NULL
);
CREATE TABLE replays (
    key text NOT NULL COLLATE pg_catalog."C",
    workspace text NOT NULL COLLATE pg_catalog."C",
    caller text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL,
    answer text NOT NULL,
    expires_at double precision NOT NULL
);
CREATE TABLE shown (
    workspace text NOT NULL COLLATE pg_catalog."C",
    reader text NOT NULL COLLATE pg_catalog."C",
    message_id bigint NOT NULL
);
CREATE TABLE spans (
    workspace text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    label text NOT NULL,
    began double precision NOT NULL,
    ended double precision NOT NULL,
    outcome text NOT NULL
);
CREATE TABLE workspaces (
    name text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    counters text NOT NULL
);
INSERT INTO entries VALUES ('default', 'person', 'dana', 1, 1, NULL, '{"name":"dana","via":null}');
INSERT INTO entries VALUES ('default', 'token', '28c4e1ba33b792d1515a6f613dd21ef25fdbbfdd887f1d0a695d7e9ad9ab29b6', 1, 1, NULL, '{"id":2,"name":"mac","role":"agent","workspace":"default","person":"dana","identity":"*@mac:*","client":null,"created_at":"2026-12-25T22:14:36.007611Z","expires_at":null,"used_at":null,"revoked":false,"digest":"28c4e1ba33b792d1515a6f613dd21ef25fdbbfdd887f1d0a695d7e9ad9ab29b6","is_owner":false,"parent":null}');
INSERT INTO entries VALUES ('default', 'token', '5d26300d1650dc68b104a5e4bd5126416c1d7290a9c14ed00baa662864bb6a4c', 1, 2, NULL, '{"id":3,"name":"tests","role":"agent","workspace":"default","person":"dana","identity":"*@mac:*","client":null,"created_at":"2026-12-25T22:14:36.468219Z","expires_at":null,"used_at":null,"revoked":false,"digest":"5d26300d1650dc68b104a5e4bd5126416c1d7290a9c14ed00baa662864bb6a4c","is_owner":false,"parent":null}');
INSERT INTO entries VALUES ('default', 'token', 'be15239abe4d38715312bc360cc39667a9a6c1e3e04213caecef2d5598e154e6', 1, 2, NULL, '{"id":1,"name":"dana","role":"admin","workspace":"default","person":"dana","identity":null,"client":null,"created_at":"2026-12-25T22:14:36.007611Z","expires_at":null,"used_at":"2026-12-25T22:14:36.468219Z","revoked":false,"digest":"be15239abe4d38715312bc360cc39667a9a6c1e3e04213caecef2d5598e154e6","is_owner":true,"parent":null}');
INSERT INTO entries VALUES ('team-0', 'agent', 'helper@mac:1', 1, 15, NULL, '{"id":"helper@mac:1","person":"dana","state":"working","detail":"","since":"2026-12-25T22:14:37.010051Z","heard_at":"2026-12-25T22:14:37.010051Z","checkout":{"repo":"github.com/acme/shop","root":"/shop","branch":"main"},"role":"reviewer","channels":["general","github.com/acme/shop"],"answers":false,"wake":"off","marks":{"epoch":0,"seq":null,"chat":null,"notes":0,"peers":{}},"holds":0,"has_vanished":false,"token":"tests","successor":null,"woken_at":[]}');
INSERT INTO entries VALUES ('team-0', 'agent', 'waiter@mac:1', 1, 17, NULL, '{"id":"waiter@mac:1","person":"dana","state":"idle","detail":"","since":"2026-12-25T22:14:37.080525Z","heard_at":"2026-12-25T22:14:37.080525Z","checkout":null,"role":null,"channels":["general"],"answers":false,"wake":"off","marks":{"epoch":0,"seq":null,"chat":null,"notes":0,"peers":{}},"holds":0,"has_vanished":false,"token":"tests","successor":null,"woken_at":[]}');
INSERT INTO entries VALUES ('team-0', 'external', 'slack
1', 0, 8, NULL, '{"name":"slack\n1","message_id":4}');
INSERT INTO entries VALUES ('team-0', 'item', '1', 1, 4, NULL, '{"id":1,"owner":"helper@mac:1","message_id":1,"status":"unread","role":"reviewer","offer":false,"routine":false,"muted":false,"sender":"dana","thread":1,"sent_at":"2026-12-25T22:14:36.771613Z","is_request":true,"is_awaited":false,"holds_left":3,"is_reported":false,"on_behalf_of":"dana","wakes_left":3}');
INSERT INTO entries VALUES ('team-0', 'item', '2', 0, 6, 1798236876.841235, '{"id":2,"owner":"dana","message_id":2,"status":"done","role":null,"offer":false,"routine":false,"muted":false,"sender":"helper@mac:1","thread":2,"sent_at":"2026-12-25T22:14:36.820731Z","is_request":true,"is_awaited":false,"holds_left":3,"is_reported":false,"on_behalf_of":"dana","wakes_left":3}');
INSERT INTO entries VALUES ('team-0', 'item', '3', 1, 6, NULL, '{"id":3,"owner":"helper@mac:1","message_id":3,"status":"unread","role":null,"offer":false,"routine":false,"muted":false,"sender":"dana","thread":2,"sent_at":"2026-12-25T22:14:36.841235Z","is_request":false,"is_awaited":true,"holds_left":3,"is_reported":false,"on_behalf_of":"dana","wakes_left":3}');
INSERT INTO entries VALUES ('team-0', 'item', '4', 1, 17, NULL, '{"id":4,"owner":"helper@mac:1","message_id":6,"status":"unread","role":null,"offer":false,"routine":true,"muted":false,"sender":"iacp","thread":6,"sent_at":"2026-12-25T22:14:37.080525Z","is_request":false,"is_awaited":false,"holds_left":3,"is_reported":false,"on_behalf_of":null,"wakes_left":3}');
INSERT INTO entries VALUES ('team-0', 'lease', '1', 1, 15, NULL, '{"id":1,"kind":"edit","status":"granted","holder":"helper@mac:1","owner":null,"resources":["file:github.com/acme/shop/a.py"],"mode":"exclusive","reason":"","ttl":600.0,"fence":1,"requested_at":"2026-12-25T22:14:37.010051Z","granted_at":"2026-12-25T22:14:37.010051Z","expires_at":"2026-12-25T22:24:37.010051Z","expires_in":600.0,"note":"","priority":0,"taken_up":true,"previous":null,"upheld_by":null,"place":"mac:/shop","contended":null,"edited_at":"2026-12-25T22:14:37.010051Z","is_contested":false,"wants":[],"warned":[],"had_grace":false,"notice":null,"lasts_until":"2026-12-25T22:24:37.010051Z","hold_left":null,"pressed_at":null,"knows_of_waiters":false}');
INSERT INTO entries VALUES ('team-0', 'lease', '2', 1, 17, NULL, '{"id":2,"kind":"explicit","status":"granted","holder":"helper@mac:1","owner":null,"resources":["deploy:production"],"mode":"exclusive","reason":"","ttl":600.0,"fence":2,"requested_at":"2026-12-25T22:14:37.047796Z","granted_at":"2026-12-25T22:14:37.047796Z","expires_at":"2026-12-25T22:24:37.047796Z","expires_in":599.967271,"note":"","priority":0,"taken_up":true,"previous":null,"upheld_by":null,"place":null,"contended":null,"edited_at":null,"is_contested":false,"wants":[],"warned":[],"had_grace":false,"notice":null,"lasts_until":"2026-12-25T22:24:37.047796Z","hold_left":null,"pressed_at":"2026-12-25T22:14:37.080525Z","knows_of_waiters":true}');
INSERT INTO entries VALUES ('team-0', 'lease', '3', 1, 17, NULL, '{"id":3,"kind":"explicit","status":"queued","holder":"waiter@mac:1","owner":null,"resources":["deploy:production"],"mode":"exclusive","reason":"","ttl":600.0,"fence":null,"requested_at":"2026-12-25T22:14:37.080525Z","granted_at":null,"expires_at":"2026-12-26T22:14:37.080525Z","expires_in":86400.0,"note":"","priority":0,"taken_up":true,"previous":null,"upheld_by":null,"place":null,"contended":"deploy:production","edited_at":null,"is_contested":false,"wants":[],"warned":[],"had_grace":false,"notice":null,"lasts_until":"2026-12-26T22:14:37.080525Z","hold_left":null,"pressed_at":null,"knows_of_waiters":false}');
INSERT INTO entries VALUES ('team-0', 'note', 'api', 1, 14, NULL, '{"key":"api","value":"down","author":"dana","at":"2026-12-25T22:14:36.967489Z","expires_at":null,"seq":16,"is_forgotten":false}');
INSERT INTO entries VALUES ('team-0', 'person', 'dana', 1, 1, NULL, '{"name":"dana","via":null}');
INSERT INTO entries VALUES ('team-0', 'person', 'slack.bo', 1, 8, NULL, '{"name":"slack.bo","via":"slack"}');
INSERT INTO entries VALUES ('team-0', 'request', '2', 0, 6, NULL, '{"message_id":2,"responder":"dana","claim":null,"choice":"yes","answer":3,"is_offered":false,"declined":[],"is_reported":false}');
INSERT INTO entries VALUES ('team-0', 'request', '5', 0, 11, NULL, '{"message_id":5,"responder":null,"claim":null,"choice":null,"answer":null,"is_offered":false,"declined":[],"is_reported":false}');
INSERT INTO entries VALUES ('team-0', 'role', 'reviewer', 1, 3, NULL, '{"name":"reviewer","holder":"helper@mac:1"}');
INSERT INTO entries VALUES ('team-0', 'task', '1', 1, 12, NULL, '{"id":1,"title":"First","status":"ready","key":"first","channel":"general","creator":"dana","assignee":null,"claimant":null,"after":[],"after_idle":[],"waits_for":[],"result":"","created_at":"2026-12-25T22:14:36.931291Z","finished_at":null,"seq":14,"claim":null,"notice":null,"is_forgotten":false}');
INSERT INTO entries VALUES ('team-0', 'task', '2', 1, 13, NULL, '{"id":2,"title":"Second","status":"waiting","key":null,"channel":"general","creator":"dana","assignee":null,"claimant":null,"after":[1],"after_idle":[],"waits_for":[1],"result":"","created_at":"2026-12-25T22:14:36.951983Z","finished_at":null,"seq":15,"claim":null,"notice":null,"is_forgotten":false}');
INSERT INTO entries VALUES ('team-0', 'token', '0495d68b871b25af287e9ce74e4852725d9fb88facdf2c8917981ce5d1f34037', 1, 8, NULL, '{"id":3,"name":"slack","role":"bridge","workspace":"team-0","person":"dana","identity":"*","client":null,"created_at":"2026-12-25T22:14:36.849601Z","expires_at":null,"used_at":"2026-12-25T22:14:36.859550Z","revoked":false,"digest":"0495d68b871b25af287e9ce74e4852725d9fb88facdf2c8917981ce5d1f34037","is_owner":false,"parent":null}');
INSERT INTO entries VALUES ('team-0', 'token', '6a575f72b07464e87835ecd3a7a0b6a781ed3a3c0ef1c58485408c002e9df470', 1, 3, NULL, '{"id":2,"name":"tests","role":"agent","workspace":"team-0","person":"dana","identity":"*@mac:*","client":null,"created_at":"2026-12-25T22:14:36.532140Z","expires_at":null,"used_at":"2026-12-25T22:14:36.733858Z","revoked":false,"digest":"6a575f72b07464e87835ecd3a7a0b6a781ed3a3c0ef1c58485408c002e9df470","is_owner":false,"parent":null}');
INSERT INTO entries VALUES ('team-0', 'token', 'd971f467cb5836c0ef728cddd5c8b72b10111cce27368529f07ae3b0368b2ff9', 1, 4, NULL, '{"id":1,"name":"dana","role":"admin","workspace":"team-0","person":"dana","identity":null,"client":null,"created_at":"2026-12-25T22:14:36.506207Z","expires_at":null,"used_at":"2026-12-25T22:14:36.771613Z","revoked":false,"digest":"d971f467cb5836c0ef728cddd5c8b72b10111cce27368529f07ae3b0368b2ff9","is_owner":false,"parent":null}');
INSERT INTO entries VALUES ('team-0', 'touch', 'mac:/shop
file:github.com/acme/shop/a.py', 1, 15, NULL, '{"place":"mac:/shop","resource":"file:github.com/acme/shop/a.py","agent":"helper@mac:1","at":"2026-12-25T22:14:37.010051Z","warned":[],"is_forgotten":false}');
INSERT INTO events VALUES ('team-0', 1, 'agent.joined', '2026-12-25T22:14:36.733858Z', 'helper@mac:1', '{"id":"helper@mac:1","person":"dana","state":"idle","detail":"","since":"2026-12-25T22:14:36.733858Z","heard_at":"2026-12-25T22:14:36.733858Z","checkout":{"repo":"github.com/acme/shop","root":"/shop","branch":"main"},"role":"reviewer","channels":["general","github.com/acme/shop"],"answers":false,"wake":"off"}', NULL);
INSERT INTO events VALUES ('team-0', 2, 'message.posted', '2026-12-25T22:14:36.771613Z', 'dana', NULL, 1);
INSERT INTO events VALUES ('team-0', 3, 'inbox.delivered', '2026-12-25T22:14:36.771613Z', 'dana', '{"id":1,"owner":"helper@mac:1","message_id":1,"status":"unread","role":"reviewer","offer":false,"routine":false,"muted":false}', NULL);
INSERT INTO events VALUES ('team-0', 4, 'message.posted', '2026-12-25T22:14:36.820731Z', 'helper@mac:1', NULL, 2);
INSERT INTO events VALUES ('team-0', 5, 'inbox.delivered', '2026-12-25T22:14:36.820731Z', 'helper@mac:1', '{"id":2,"owner":"dana","message_id":2,"status":"unread","role":null,"offer":false,"routine":false,"muted":false}', NULL);
INSERT INTO events VALUES ('team-0', 6, 'agent.state_changed', '2026-12-25T22:14:36.820731Z', 'helper@mac:1', '{"id":"helper@mac:1","person":"dana","state":"blocked","detail":"Ship it?","since":"2026-12-25T22:14:36.820731Z","heard_at":"2026-12-25T22:14:36.820731Z","checkout":{"repo":"github.com/acme/shop","root":"/shop","branch":"main"},"role":"reviewer","channels":["general","github.com/acme/shop"],"answers":false,"wake":"off"}', NULL);
INSERT INTO events VALUES ('team-0', 7, 'inbox.done', '2026-12-25T22:14:36.841235Z', 'dana', '{"id":2,"owner":"dana","message_id":2,"status":"done","role":null,"offer":false,"routine":false,"muted":false}', NULL);
INSERT INTO events VALUES ('team-0', 8, 'message.posted', '2026-12-25T22:14:36.841235Z', 'dana', NULL, 3);
INSERT INTO events VALUES ('team-0', 9, 'inbox.delivered', '2026-12-25T22:14:36.841235Z', 'dana', '{"id":3,"owner":"helper@mac:1","message_id":3,"status":"unread","role":null,"offer":false,"routine":false,"muted":false}', NULL);
INSERT INTO events VALUES ('team-0', 10, 'message.posted', '2026-12-25T22:14:36.859550Z', 'slack.bo', NULL, 4);
INSERT INTO events VALUES ('team-0', 11, 'message.edited', '2026-12-25T22:14:36.884690Z', 'slack.bo', NULL, 4);
INSERT INTO events VALUES ('team-0', 12, 'message.posted', '2026-12-25T22:14:36.899884Z', 'dana', NULL, 5);
INSERT INTO events VALUES ('team-0', 13, 'message.deleted', '2026-12-25T22:14:36.916903Z', 'dana', NULL, 5);
INSERT INTO events VALUES ('team-0', 14, 'task.created', '2026-12-25T22:14:36.931291Z', 'dana', '{"id":1,"title":"First","status":"ready","key":"first","channel":"general","creator":"dana","assignee":null,"claimant":null,"after":[],"after_idle":[],"waits_for":[],"result":"","created_at":"2026-12-25T22:14:36.931291Z","finished_at":null}', NULL);
INSERT INTO events VALUES ('team-0', 15, 'task.created', '2026-12-25T22:14:36.951983Z', 'dana', '{"id":2,"title":"Second","status":"waiting","key":null,"channel":"general","creator":"dana","assignee":null,"claimant":null,"after":[1],"after_idle":[],"waits_for":[1],"result":"","created_at":"2026-12-25T22:14:36.951983Z","finished_at":null}', NULL);
INSERT INTO events VALUES ('team-0', 16, 'note.set', '2026-12-25T22:14:36.967489Z', 'dana', '{"key":"api","value":"down","author":"dana","at":"2026-12-25T22:14:36.967489Z","expires_at":null}', NULL);
INSERT INTO events VALUES ('team-0', 17, 'agent.state_changed', '2026-12-25T22:14:37.010051Z', 'helper@mac:1', '{"id":"helper@mac:1","person":"dana","state":"working","detail":"","since":"2026-12-25T22:14:37.010051Z","heard_at":"2026-12-25T22:14:37.010051Z","checkout":{"repo":"github.com/acme/shop","root":"/shop","branch":"main"},"role":"reviewer","channels":["general","github.com/acme/shop"],"answers":false,"wake":"off"}', NULL);
INSERT INTO events VALUES ('team-0', 18, 'lease.granted', '2026-12-25T22:14:37.010051Z', 'helper@mac:1', '{"id":1,"kind":"edit","status":"granted","holder":"helper@mac:1","owner":null,"resources":["file:github.com/acme/shop/a.py"],"mode":"exclusive","reason":"","ttl":600.0,"fence":1,"requested_at":"2026-12-25T22:14:37.010051Z","granted_at":"2026-12-25T22:14:37.010051Z","expires_at":"2026-12-25T22:24:37.010051Z","expires_in":600.0,"note":"","priority":0,"taken_up":true,"previous":null,"upheld_by":null}', NULL);
INSERT INTO events VALUES ('team-0', 19, 'lease.granted', '2026-12-25T22:14:37.047796Z', 'helper@mac:1', '{"id":2,"kind":"explicit","status":"granted","holder":"helper@mac:1","owner":null,"resources":["deploy:production"],"mode":"exclusive","reason":"","ttl":600.0,"fence":2,"requested_at":"2026-12-25T22:14:37.047796Z","granted_at":"2026-12-25T22:14:37.047796Z","expires_at":"2026-12-25T22:24:37.047796Z","expires_in":600.0,"note":"","priority":0,"taken_up":true,"previous":null,"upheld_by":null}', NULL);
INSERT INTO events VALUES ('team-0', 20, 'agent.joined', '2026-12-25T22:14:37.080525Z', 'waiter@mac:1', '{"id":"waiter@mac:1","person":"dana","state":"idle","detail":"","since":"2026-12-25T22:14:37.080525Z","heard_at":"2026-12-25T22:14:37.080525Z","checkout":null,"role":null,"channels":["general"],"answers":false,"wake":"off"}', NULL);
INSERT INTO events VALUES ('team-0', 21, 'lease.queued', '2026-12-25T22:14:37.080525Z', 'waiter@mac:1', '{"id":3,"kind":"explicit","status":"queued","holder":"waiter@mac:1","owner":null,"resources":["deploy:production"],"mode":"exclusive","reason":"","ttl":600.0,"fence":null,"requested_at":"2026-12-25T22:14:37.080525Z","granted_at":null,"expires_at":"2026-12-26T22:14:37.080525Z","expires_in":86400.0,"note":"","priority":0,"taken_up":true,"previous":null,"upheld_by":null}', NULL);
INSERT INTO events VALUES ('team-0', 22, 'message.posted', '2026-12-25T22:14:37.080525Z', 'iacp', NULL, 6);
INSERT INTO events VALUES ('team-0', 23, 'inbox.delivered', '2026-12-25T22:14:37.080525Z', 'waiter@mac:1', '{"id":4,"owner":"helper@mac:1","message_id":6,"status":"unread","role":null,"offer":false,"routine":true,"muted":false}', NULL);
INSERT INTO iacp_schema VALUES (1);
INSERT INTO messages VALUES ('team-0', 1, 'general', 1, 'dana', 1798236876.771613, 0, '{"id":1,"at":"2026-12-25T22:14:36.771613Z","sender":"dana","channel":"general","thread":1,"reply_to":null,"to":["reviewer"],"intent":"request","text":"Check किताब and a.py","options":[],"choice":null,"via":null,"external_id":null,"revision":0,"edited_at":null,"deleted":false}', 'check किताब and a py', '''a'' ''and'' ''check'' ''py'' ''किताब''');
INSERT INTO messages VALUES ('team-0', 2, 'general', 2, 'helper@mac:1', 1798236876.820731, 0, '{"id":2,"at":"2026-12-25T22:14:36.820731Z","sender":"helper@mac:1","channel":"general","thread":2,"reply_to":null,"to":["dana"],"intent":"request","text":"Ship it?","options":["yes"],"choice":null,"via":null,"external_id":null,"revision":0,"edited_at":null,"deleted":false}', 'ship it', '''it'' ''ship''');
INSERT INTO messages VALUES ('team-0', 3, 'general', 2, 'dana', 1798236876.841235, 0, '{"id":3,"at":"2026-12-25T22:14:36.841235Z","sender":"dana","channel":"general","thread":2,"reply_to":2,"to":["helper@mac:1"],"intent":"inform","text":"yes","options":[],"choice":"yes","via":null,"external_id":null,"revision":0,"edited_at":null,"deleted":false}', 'yes', '''yes''');
INSERT INTO messages VALUES ('team-0', 4, 'general', 4, 'slack.bo', 1798236876.88469, 0, '{"id":4,"at":"2026-12-25T22:14:36.859550Z","sender":"slack.bo","channel":"general","thread":4,"reply_to":null,"to":[],"intent":"inform","text":"Edited","options":[],"choice":null,"via":"slack","external_id":"1","revision":1,"edited_at":"2026-12-25T22:14:36.884690Z","deleted":false}', 'edited', '''edited''');
INSERT INTO messages VALUES ('team-0', 5, 'general', 5, 'dana', 1798236876.916903, 1, '{"id":5,"at":"2026-12-25T22:14:36.899884Z","sender":"dana","channel":"general","thread":5,"reply_to":null,"to":[],"intent":"request","text":"","options":[],"choice":null,"via":null,"external_id":null,"revision":2,"edited_at":"2026-12-25T22:14:36.916903Z","deleted":true}', '', '');
INSERT INTO messages VALUES ('team-0', 6, 'iacp', 6, 'iacp', 1798236877.080525, 0, '{"id":6,"at":"2026-12-25T22:14:37.080525Z","sender":"iacp","channel":"iacp","thread":6,"reply_to":null,"to":["helper@mac:1"],"intent":"inform","text":"waiter@mac:1 is waiting for deploy:production, which you hold. Release lease 2 as soon as you are done with it.","options":[],"choice":null,"via":null,"external_id":null,"revision":0,"edited_at":null,"deleted":false}', '', '');
INSERT INTO replays VALUES ('18f49ee96218f38b95c81cf67b5f02d7', 'default', 'dana', 'bfbc2ac89e9803388a4f754083d2f0cd', '{"token":{"id":3,"name":"tests","role":"agent","workspace":"default","person":"dana","identity":"*@mac:*","client":null,"created_at":"2026-12-25T22:14:36.468219Z","expires_at":null,"used_at":null,"revoked":false}}', 1798323276.468219);
INSERT INTO replays VALUES ('18f49ee964b4f1090020ef32ea257273', 'team-0', 'dana', '4015739eff7bbaf21892ff1bb91d7d51', '{"token":{"id":1,"name":"dana","role":"admin","workspace":"team-0","person":"dana","identity":null,"client":null,"created_at":"2026-12-25T22:14:36.506207Z","expires_at":null,"used_at":null,"revoked":false}}', 1798323276.506207);
INSERT INTO replays VALUES ('18f49ee967133409ce2a92dd48ecef1a', 'team-0', 'dana', '8f5514b6646c873f38b0e3331fde04b3', '{"token":{"id":2,"name":"tests","role":"agent","workspace":"team-0","person":"dana","identity":"*@mac:*","client":null,"created_at":"2026-12-25T22:14:36.532140Z","expires_at":null,"used_at":null,"revoked":false}}', 1798323276.53214);
INSERT INTO replays VALUES ('18f49ee972477bef150eba0bae98557b', 'team-0', 'helper@mac:1', '09a42edbb866624b70f13c41a04c2be8', '{"agent":{"id":"helper@mac:1","person":"dana","state":"idle","detail":"","since":"2026-12-25T22:14:36.733858Z","heard_at":"2026-12-25T22:14:36.733858Z","checkout":{"repo":"github.com/acme/shop","root":"/shop","branch":"main"},"role":"reviewer","channels":["general","github.com/acme/shop"],"answers":false,"wake":"off"}}', 1798323276.733858);
INSERT INTO replays VALUES ('18f49ee974f6037144725074b93cef52', 'team-0', 'dana', 'fe98376ac11f37fdc024c68800b57c57', '{"message":{"id":1,"at":"2026-12-25T22:14:36.771613Z","sender":"dana","channel":"general","thread":1,"reply_to":null,"to":["reviewer"],"intent":"request","options":[],"choice":null,"via":null,"external_id":null,"revision":0,"edited_at":null,"deleted":false},"warnings":["helper@mac:1 is idle and you cannot wake it. It will see this at its next turn."]}', 1798323276.771613);
INSERT INTO replays VALUES ('18f49ee97782255e6c89612b0ca31d7d', 'team-0', 'helper@mac:1', 'f8746625f6869a1b9b4f43fb80e1127e', '{"status":"waiting","question":{"id":2,"at":"2026-12-25T22:14:36.820731Z","sender":"helper@mac:1","channel":"general","thread":2,"reply_to":null,"to":["dana"],"intent":"request","options":["yes"],"choice":null,"via":null,"external_id":null,"revision":0,"edited_at":null,"deleted":false}}', 1798323276.820731);
INSERT INTO replays VALUES ('18f49ee979e362ada12de1588f414507', 'team-0', 'dana', '52f7b8825517fd70e173c826da6bb9c5', '{"message":{"id":3,"at":"2026-12-25T22:14:36.841235Z","sender":"dana","channel":"general","thread":2,"reply_to":2,"to":["helper@mac:1"],"intent":"inform","options":[],"choice":"yes","via":null,"external_id":null,"revision":0,"edited_at":null,"deleted":false},"warnings":[]}', 1798323276.841235);
INSERT INTO replays VALUES ('18f49ee97a66755c808c106d01c2f6bd', 'team-0', 'dana', 'f3debca694d848e375189a2fdba02c64', '{"token":{"id":3,"name":"slack","role":"bridge","workspace":"team-0","person":"dana","identity":"*","client":null,"created_at":"2026-12-25T22:14:36.849601Z","expires_at":null,"used_at":null,"revoked":false}}', 1798323276.849601);
INSERT INTO replays VALUES ('18f49ee97aef922c5996d7143a406141', 'team-0', 'slack.bo', '430e08a1a1bf0f373fdbdd796edee825', '{"message":{"id":4,"at":"2026-12-25T22:14:36.859550Z","sender":"slack.bo","channel":"general","thread":4,"reply_to":null,"to":[],"intent":"inform","options":[],"choice":null,"via":"slack","external_id":"1","revision":0,"edited_at":null,"deleted":false},"warnings":[]}', 1798323276.85955);
INSERT INTO replays VALUES ('18f49ee97c11f967b8bbc05550c4769a', 'team-0', 'slack.bo', '09928bce0c637f72a91feac4b9196a0b', '{"message":{"id":4,"at":"2026-12-25T22:14:36.859550Z","sender":"slack.bo","channel":"general","thread":4,"reply_to":null,"to":[],"intent":"inform","options":[],"choice":null,"via":"slack","external_id":"1","revision":1,"edited_at":"2026-12-25T22:14:36.884690Z","deleted":false}}', 1798323276.88469);
INSERT INTO replays VALUES ('18f49ee97d483d0a49145776529df867', 'team-0', 'dana', 'a7d6b15aa9a87782cf374c619e4394b2', '{"message":{"id":5,"at":"2026-12-25T22:14:36.899884Z","sender":"dana","channel":"general","thread":5,"reply_to":null,"to":[],"intent":"request","options":[],"choice":null,"via":null,"external_id":null,"revision":0,"edited_at":null,"deleted":false},"warnings":["No agent takes unaddressed requests in general. Agents there will see it as chat; address one to get an answer."]}', 1798323276.899884);
INSERT INTO replays VALUES ('18f49ee97e7f0e7ee8973aadbdcdb301', 'team-0', 'dana', '881b8adbfb4eb7c4e3e35c097e2bfc4a', '{"message":{"id":5,"at":"2026-12-25T22:14:36.899884Z","sender":"dana","channel":"general","thread":5,"reply_to":null,"to":[],"intent":"request","options":[],"choice":null,"via":null,"external_id":null,"revision":2,"edited_at":"2026-12-25T22:14:36.916903Z","deleted":true}}', 1798323276.916903);
INSERT INTO replays VALUES ('18f49ee97f1d840395eebd22017d3574', 'team-0', 'dana', 'acdb53c2ccebbd1784956a246805c449', '{"task":{"id":1,"title":"First","status":"ready","key":"first","channel":"general","creator":"dana","assignee":null,"claimant":null,"after":[],"after_idle":[],"waits_for":[],"result":"","created_at":"2026-12-25T22:14:36.931291Z","finished_at":null},"created":true}', 1798323276.931291);
INSERT INTO replays VALUES ('18f49ee9808c3b6b0c8650d0e12be408', 'team-0', 'dana', 'aebad55bac4b222c74cf793587006abd', '{"task":{"id":2,"title":"Second","status":"waiting","key":null,"channel":"general","creator":"dana","assignee":null,"claimant":null,"after":[1],"after_idle":[],"waits_for":[1],"result":"","created_at":"2026-12-25T22:14:36.951983Z","finished_at":null},"created":true}', 1798323276.951983);
INSERT INTO replays VALUES ('18f49ee981408005e7a4d4052afbf192', 'team-0', 'dana', 'aba50d64b0ce04e4b7f2e94339f8f785', '{"note":{"key":"api","value":"down","author":"dana","at":"2026-12-25T22:14:36.967489Z","expires_at":null}}', 1798323276.967489);
INSERT INTO replays VALUES ('18f49ee9832a89a1b06e9a8bf1a85ecc', 'team-0', 'helper@mac:1', '5f4b7bad9a42902c725b494514e7cbf6', '{"text":"","receipt":null,"proceed":true}', 1798323277.010051);
INSERT INTO replays VALUES ('18f49ee98560ea3960a7da393e9ff186', 'team-0', 'helper@mac:1', 'ced1f15559d85fed1ad73ea8af446b3c', '{"status":"granted","lease":{"id":2,"kind":"explicit","status":"granted","holder":"helper@mac:1","owner":null,"resources":["deploy:production"],"mode":"exclusive","reason":"","ttl":600.0,"fence":2,"requested_at":"2026-12-25T22:14:37.047796Z","granted_at":"2026-12-25T22:14:37.047796Z","expires_at":"2026-12-25T22:24:37.047796Z","expires_in":600.0,"note":"","priority":0,"taken_up":true,"previous":null,"upheld_by":null},"conflicts":[],"text":"","already_held":false}', 1798323277.047796);
INSERT INTO replays VALUES ('18f49ee987f55d608be5678332c1c73e', 'team-0', 'waiter@mac:1', '71a75fd479fcd28432b04075bdf1d078', '{"status":"queued","lease":{"id":3,"kind":"explicit","status":"queued","holder":"waiter@mac:1","owner":null,"resources":["deploy:production"],"mode":"exclusive","reason":"","ttl":600.0,"fence":null,"requested_at":"2026-12-25T22:14:37.080525Z","granted_at":null,"expires_at":"2026-12-26T22:14:37.080525Z","expires_in":86400.0,"note":"","priority":0,"taken_up":true,"previous":null,"upheld_by":null},"conflicts":[{"id":2,"kind":"explicit","status":"granted","holder":"helper@mac:1","owner":null,"resources":["deploy:production"],"mode":"exclusive","reason":"","ttl":600.0,"fence":2,"requested_at":"2026-12-25T22:14:37.047796Z","granted_at":"2026-12-25T22:14:37.047796Z","expires_at":"2026-12-25T22:24:37.047796Z","expires_in":599.967271,"note":"","priority":0,"taken_up":true,"previous":null,"upheld_by":null}],"text":"deploy:production is leased by helper@mac:1 for another 10 min. You are next in line and will get mail when it is your turn. Work on something else meanwhile.","already_held":false}', 1798323277.080525);
INSERT INTO spans VALUES ('team-0', 'state', 'helper@mac:1', 'idle', 1798236876.733858, 1798236876.820731, '');
INSERT INTO spans VALUES ('team-0', 'state', 'helper@mac:1', 'blocked', 1798236876.820731, 1798236877.010051, '');
INSERT INTO workspaces VALUES ('default', 2, '{"token": 3, "version": 2, "clock": 1798236876468219}');
INSERT INTO workspaces VALUES ('team-0', 17, '{"token": 3, "version": 17, "clock": 1798236877080525, "seq": 23, "message": 6, "item": 4, "revision": 2, "task": 2, "lease": 3, "fence": 2}');
ALTER TABLE ONLY entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (workspace, kind, key);
ALTER TABLE ONLY events
    ADD CONSTRAINT events_pkey PRIMARY KEY (workspace, seq);
ALTER TABLE ONLY iacp_schema
    ADD CONSTRAINT iacp_schema_pkey PRIMARY KEY (version);
ALTER TABLE ONLY keyed_values
    ADD CONSTRAINT keyed_values_pkey PRIMARY KEY (collection, key);
ALTER TABLE ONLY messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (workspace, id);
ALTER TABLE ONLY probe
    ADD CONSTRAINT probe_pkey PRIMARY KEY (id);
ALTER TABLE ONLY replays
    ADD CONSTRAINT replays_pkey PRIMARY KEY (key, workspace, caller);
ALTER TABLE ONLY shown
    ADD CONSTRAINT shown_pkey PRIMARY KEY (workspace, message_id, reader);
ALTER TABLE ONLY workspaces
    ADD CONSTRAINT workspaces_pkey PRIMARY KEY (name);
CREATE INDEX changed_entries ON entries USING btree (workspace, version);
CREATE INDEX channel_messages ON messages USING btree (workspace, channel, id);
CREATE INDEX closed_entries ON entries USING btree (workspace, closed_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX expiring_replays ON replays USING btree (expires_at);
CREATE INDEX expiring_values ON keyed_values USING btree (expires_at);
CREATE INDEX live_entries ON entries USING btree (workspace) WHERE (live = 1);
CREATE INDEX message_words ON messages USING gin (lexemes);
CREATE INDEX recent_spans ON spans USING btree (workspace, ended);
CREATE INDEX thread_messages ON messages USING btree (workspace, thread, id);
