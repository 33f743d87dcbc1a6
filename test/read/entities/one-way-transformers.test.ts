import { createHash } from 'node:crypto';
import { expect } from 'chai';
import { IsEmail } from 'class-validator';
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { DialectName } from '../../../src/model/semantics';
import { readSuite } from '../../../src/read/suite';
import { describeDatabases } from '../../support/databases';
import { eachPath } from '../scenarios/each-path';
import { scenarioOf } from '../scenarios/support';
import { seeded } from './seeded';

const sha = (text: string) => createHash('sha256').update(text).digest();
const asIs = (stored: unknown) => stored;
const hashedText = { to: (text: string) => sha(text).toString('hex'), from: asIs };
const hashedBytes = { to: (value: unknown) => (typeof value === 'string' ? sha(value) : value), from: asIs };

enum Stage {
  Draft,
  Published,
}
const byName = { to: (stage: Stage) => Stage[stage], from: (name: keyof typeof Stage) => Stage[name] };

type Carrier = 'post' | 'courier';
const CODES = new Map<Carrier, string>().set('post', 'C-100').set('courier', 'C-200');
const byCode = {
  to: (carrier: Carrier) => CODES.get(carrier),
  from: (code: string) => [...CODES].find(([, each]) => each === code)?.[0],
};

const inline = {
  to: (size: string) => ({ small: 'SM', large: 'LG' })[size],
  from: (code: string) => ({ SM: 'small', LG: 'large' })[code],
};

@Entity()
export class Parcel {
  @PrimaryGeneratedColumn() id!: number;
  @Column('varchar', { transformer: byName }) stage!: Stage;
  @Column('varchar', { transformer: byCode }) carrier!: Carrier;
  @Column('varchar', { transformer: inline }) size!: string;
}

class Login {
  @IsEmail() email!: string;
  secret!: string;
}

function apiKeyOf(type: 'blob' | 'bytea') {
  @Entity()
  class ApiKey {
    @PrimaryGeneratedColumn() id!: number;
    @Column('varchar', { length: 64, unique: true, transformer: hashedText }) email!: string;
    @Column({ type, transformer: hashedBytes }) secret!: string;
  }
  return ApiKey;
}

const API_KEYS = { sqlite: apiKeyOf('blob'), postgres: apiKeyOf('bytea'), mysql: apiKeyOf('blob') };
const setup = { entities: (dialect: DialectName) => [Parcel, API_KEYS[dialect]], fresh: true };

describeDatabases('transformers that cannot be seen through', setup, (database) => {
  const ApiKey = API_KEYS[database.dialect];

  it('get the codes of their look-up tables', async () => {
    const { dataSource } = database;
    const { warnings } = await seeded(dataSource, ({ db }) => db.count(Parcel, {}, 4));
    const parcels = await dataSource.manager.find(Parcel);
    const valuesOf = (name: keyof Parcel) => [...new Set(parcels.map((parcel) => parcel[name]))];
    expect(valuesOf('stage')).to.have.members([Stage.Draft, Stage.Published]);
    expect(valuesOf('carrier')).to.have.members(['post', 'courier']);
    expect(valuesOf('size')).to.have.members(['small', 'large']);
    expect(warnings).to.equal('');
  });

  it('give a test the input that was hashed', () =>
    eachPath(
      database,
      Login,
      ({ db, input, when }) => {
        if (!db.exists(ApiKey, { email: input.email })) return 'unknown';
        if (!db.exists(ApiKey, { email: input.email, secret: input.secret })) return 'wrong';
        return when(input.secret, 'changeme') ? 'weak' : 'ok';
      },
      async ({ input: { email, secret }, outcome, manager }) => {
        expect(email).to.contain('@');
        expect(secret).to.be.a('string');
        expect(secret === 'changeme' && outcome !== 'wrong' && outcome !== 'unknown').to.equal(
          outcome === 'weak',
        );
        expect(await manager.existsBy(ApiKey, { email, secret })).to.equal(/weak|ok/.test(outcome));
      },
    ));

  it('leave a search of kept hashes unsupported, and not dead', async () => {
    const scenario = scenarioOf('case', ({ db, input }) => db.one(ApiKey, { email: input.email }), Login);
    const { dataSource } = database;
    const { model } = await readSuite({
      dataSource,
      scenarios: [scenario],
      modelFiles: [],
      keep: ['ApiKey'],
    });
    expect(model.cases[0]?.unsupported?.cause).to.contain('ApiKey.email, which is hashed and kept');
  });
});
