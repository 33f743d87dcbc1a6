import { expect } from 'chai';
import * as v from 'class-validator';
import { Column, Entity, IsNull, LessThan, PrimaryGeneratedColumn } from 'typeorm';
import type { Config } from '../../../src';
import { describeDatabases } from '../../support/databases';
import { failureOf } from '../../database/support';
import { seeded } from './seeded';

@v.ValidatorConstraint({ name: 'isFree' })
class IsFree implements v.ValidatorConstraintInterface {
  constructor(private readonly names: { isFree(name: string): boolean }) {}

  validate(name: string) {
    return this.names.isFree(name);
  }
}

const custom = (name: string, validate: v.ValidatorConstraintInterface['validate']) =>
  v.ValidateBy({ name, validator: { validate } });

const upper = { to: (text: string) => text.toUpperCase(), from: (text: string) => text };

@Entity('vault')
class Vault {
  @PrimaryGeneratedColumn() id!: number;
  @Column('text') @v.IsObject() payload!: string;
  @Column('varchar', { nullable: true }) @v.IsEmail() @v.Validate(IsFree) owner!: string | null;
  @Column('varchar', { nullable: true }) @v.Validate(IsFree) alias!: string | null;
  @Column('varchar', { nullable: true }) @v.IsObject() note!: string | null;
  @Column('int', { nullable: true }) @v.MaxLength(3) floor!: number | null;
  @Column('varchar') @v.IsIn(['a', 'b']) @v.Validate(IsFree) grade!: string;
  @Column('varchar') @v.IsAlpha() @v.IsNumberString() pin!: string;
  @Column('int') @v.Min(10) @v.Max(5) size!: number;
  @Column('varchar', { transformer: upper }) @v.IsObject() label!: string;
  @Column('varchar') @custom('isSerial', (text) => text === 'SN-77') serial!: string;
  @Column('int') @v.Min(1) @v.IsDivisibleBy(5) slots!: number;
}

class Claim {
  @v.IsString() @v.Validate(IsFree) alias!: string;
  @v.IsInt() @v.Min(5) @v.Max(4) size!: number;
  @v.IsInt() @v.Min(1) slots!: number;
}

describeDatabases('validators', { entities: [Vault], dialects: ['sqlite'] }, (database) => {
  const vaults = () => database.dataSource.manager.find(Vault);
  const three = (options?: Pick<Config, 'columns' | 'validators'>) =>
    seeded(database.dataSource, ({ db }) => db.count(Vault, {}, 3), options);

  it('are ignored by name if no value passes them, and the others hold', async () => {
    const { warnings } = await three();
    expect(warnings)
      .to.include(
        'payload: No value was found that fits its type (string) and passes @IsObject, so @IsObject is',
      )
      .and.match(/owner: @IsFree throws on every value \(Cannot read .*\), so it is ignored/)
      .and.match(/grade: .*, so @IsFree is ignored/)
      .and.match(/pin: .* passes @IsNumberString and @IsAlpha, so @IsAlpha is ignored/)
      .and.match(/size: .*, so @Max\(5\) and @Min\(10\) are ignored/)
      .and.match(/label: .*, so @IsObject is ignored/)
      .and.not.include('slots');
    const rows = await vaults();
    expect(rows).to.have.length(3);
    for (const { owner, grade, slots } of rows)
      expect([v.isEmail(owner), ['a', 'b'].includes(grade), slots % 5]).to.deep.equal([true, true, 0]);
  });

  it('rule out no value once they are ignored, not even NULL', async () => {
    const where = {
      payload: 'x',
      owner: 'a@example.com',
      size: 7,
      alias: IsNull(),
      note: IsNull(),
      floor: IsNull(),
    };
    await seeded(database.dataSource, ({ db }) => db.one(Vault, where));
    expect(await database.dataSource.manager.countBy(Vault, where)).to.equal(1);
  });

  it("stay if the column's generator passes them, and give way if nothing does", async () => {
    const columns = {
      'Vault.serial': { generate: () => 'SN-77' },
      'Vault.payload': { generate: () => 'sealed' },
    };
    expect((await three({ columns })).warnings).to.not.include('serial');
    expect((await vaults())[0]).to.include({ serial: 'SN-77', payload: 'sealed' });
  });

  it('are ignored on inputs alike', async () => {
    const { input, warnings } = await seeded(
      database.dataSource,
      ({ db, input }) => db.one(Vault, { alias: input.alias, size: input.size }),
      { input: Claim },
    );
    expect(warnings).to.include('Claim.alias: @IsFree throws').and.include('Claim.size: No value fits');
    expect((await vaults())[0]).to.include({ alias: input.alias, size: input.size });
  });

  it('can all be turned off, on entities and inputs', async () => {
    const { input, warnings } = await seeded(
      database.dataSource,
      ({ db, guard, input }) => {
        guard(input.slots, LessThan(0));
        db.one(Vault, { slots: input.slots, owner: 'nobody' });
      },
      { input: Claim, validators: false },
    );
    expect(warnings).to.equal('');
    expect([input.slots < 0, typeof input.alias]).to.deep.equal([true, 'string']);
  });

  it('can be turned off by name, everywhere or on one column', async () => {
    const { warnings } = await seeded(
      database.dataSource,
      ({ db }) => db.one(Vault, { slots: LessThan(0) }),
      {
        validators: { IsFree: false },
        columns: { 'Vault.slots': { validators: { Min: false } }, 'vault.payload': { validators: false } },
      },
    );
    expect(warnings)
      .to.include('Vault.pin')
      .and.not.match(/IsFree|payload/);
    expect(Math.abs((await vaults())[0]!.slots % 5)).to.equal(0);
  });

  it('must exist to be turned off on a column', async () => {
    const { message } = await failureOf(
      three({ columns: { 'Vault.owner': { validators: { IsEmial: false } } } }),
    );
    expect(message).to.include('the validator "IsEmial"').and.include('Did you mean "isEmail"?');
  });
});
