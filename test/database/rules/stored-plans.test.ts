import { expect } from 'chai';
import type { Model } from '../../../src/model/case';
import type { Plan } from '../../../src/model/plan';
import { caseInFull, fingerprintOf } from '../../../src/project/fingerprint';
import { DEFAULT_SETTINGS as settings } from '../../../src/project/settings';
import { staleReasons } from '../../../src/project/up-to-date';
import { suiteOf } from '../support';
import { describeServers, modelOf } from './support';

/** Why a plan of the first release is out of date, if it has this digest of the schema and calls every case infeasible. */
function reasonsFor(model: Model, schema: string) {
  const unsolved = model.cases.map(({ name }) => ({ name, reason: 'infeasible', detail: '' }) as const);
  const plan: Plan = { groups: [], unsolved, lowerBound: 0, perCaseRows: 0, cutShort: false };
  const digests = new Map(model.cases.map((each) => [each.name, caseInFull(each, model, undefined)]));
  const fingerprint = { ...fingerprintOf(model, plan), schema, unsolved: digests };
  return staleReasons({ plan, settings, fingerprint }, model, { settings });
}

const CASES = modelOf({ sound: ['id = 1 AND id = 2', '= 1'], doubtful: ['n = 1', '= 2'] });
const STALE = ['"doubtful" was called infeasible by a rule that the database may not enforce'];

describeServers('a plan of the first release', ['postgres'], ({ open }) => {
  it('stays up to date though more rules are read now', async () => {
    const source = await open([
      'CREATE DOMAIN amount AS numeric(5, 2) CHECK (VALUE > 0)',
      'CREATE DOMAIN small AS amount CHECK (VALUE < 10)',
      'CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL, d small, s text COLLATE "C") PARTITION BY RANGE (id)',
      'CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (100)',
      "ALTER TABLE t ADD CHECK (n < 9 AND left(s, 1) = 'a')",
    ]);
    expect(reasonsFor((await suiteOf(source, CASES)).model, '45cc3b3db2b4f3e7')).to.deep.equal([]);
    await source.query("CREATE UNIQUE INDEX k ON t (id, n) WHERE left(s, 1) = 'b'");
    const { model } = await suiteOf(source, CASES);
    expect(reasonsFor(model, '45cc3b3db2b4f3e7')).to.include('the schema has changed');
  });

  it('is solved again for a case that a partial unique was taken to forbid', async () => {
    const source = await open([
      'CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL, s text COLLATE "C")',
      "CREATE UNIQUE INDEX k ON t (n) WHERE left(s, 1) = 'b'",
    ]);
    expect(reasonsFor((await suiteOf(source, CASES)).model, '6b1ad753a3042b37')).to.deep.equal(STALE);
  });
});

describeServers('a plan of the first release', ['mysql'], ({ open, require }) => {
  it('stays up to date, but for a case that a functional unique was taken to forbid', async function () {
    await require(this, 'mysql');
    const source = await open([
      `CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL, s varchar(9) COLLATE utf8mb4_0900_ai_ci NOT NULL,
       c varchar(9) COLLATE utf8mb4_0900_ai_ci, UNIQUE (n, (lower(s))), CHECK (c IN ('geöffnet', 'closed')))`,
    ]);
    expect(reasonsFor((await suiteOf(source, CASES)).model, '2f83bb2e2889342d')).to.deep.equal(STALE);
  });
});
