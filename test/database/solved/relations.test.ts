import { expect } from 'chai';
import * as orm from 'typeorm';
import { Column, Entity, IsNull, JoinColumn, ManyToOne, Not, OneToOne, PrimaryColumn } from 'typeorm';
import { PrimaryGeneratedColumn, type Relation } from 'typeorm';
import { eachPath, Nothing } from '../../read/scenarios/each-path';
import { describeDatabases } from '../../support/databases';
import { inZone } from '../support';

class Stamps {
  @orm.CreateDateColumn() created!: Date;
  @orm.UpdateDateColumn() updated!: Date;
}

@Entity()
class Company {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column() legalName!: string;
  @ManyToOne(() => Member) owner!: Relation<Member> | null;
  @Column(() => Stamps) stamps!: Stamps;
  @orm.VersionColumn() version!: number;
}

@Entity()
class Skill {
  @PrimaryColumn({ length: 12 }) code!: string;
}

@Entity()
class Member {
  @PrimaryGeneratedColumn() id!: number;
  @Column() companyId!: string;
  @ManyToOne(() => Company, { nullable: false }) @JoinColumn({ name: 'company_id' }) company!: Company;
  @ManyToOne(() => Member) mentor!: Relation<Member> | null;
  @orm.RelationId((member: Member) => member.mentor) mentorKey!: number | null;
  @orm.ManyToMany(() => Skill) @orm.JoinTable() skills!: Skill[];
  @orm.ManyToMany(() => Member) @orm.JoinTable() friends!: Member[];
  @orm.DeleteDateColumn() leftAt!: Date | null;
}

@Entity()
class Profile {
  @PrimaryColumn() memberId!: number;
  @OneToOne(() => Member) @JoinColumn({ name: 'member_id' }) member!: Member;
}

@Entity()
class Shift {
  @PrimaryColumn() profileId!: number;
  @PrimaryColumn('date') day!: string;
  @ManyToOne(() => Profile) @JoinColumn({ name: 'profile_id' }) profile!: Profile;
}

@Entity()
class Handover {
  @PrimaryGeneratedColumn() id!: number;
  @OneToOne(() => Shift, { nullable: false }) @JoinColumn() shift!: Shift;
  @ManyToOne(() => Company, { nullable: false, lazy: true }) client!: Promise<Company>;
}

class SnakeCase extends orm.DefaultNamingStrategy {
  override columnName(property: string, custom: string, prefixes: string[]) {
    return super
      .columnName(property, custom, prefixes)
      .replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  }
}

const setup = {
  entities: [Company, Skill, Member, Profile, Shift, Handover],
  options: { entityPrefix: 'app_', namingStrategy: new SnakeCase() },
};

describeDatabases('solved relations, under a naming strategy and a prefix', setup, (database) => {
  inZone('Pacific/Chatham');

  it('get as few required parents as their keys allow, and no optional one', () =>
    eachPath(
      database,
      Nothing,
      ({ db }) => db.count(Handover, {}, 3),
      async ({ manager }) => {
        const counts: number[] = [];
        for (const entity of setup.entities) counts.push(await manager.count(entity));
        expect(counts).to.deep.equal([1, 0, 1, 1, 3, 3]);
        const [member] = await manager.find(Member, { relations: { company: { owner: true } } });
        expect([member?.mentorKey, member?.company.owner]).to.deep.equal([null, null]);
      },
    ));

  it('may form a cycle, whose solved dates and version survive', () => {
    const [created, updated] = [new Date('2021-03-04T05:06:07Z'), new Date('2021-09-26T02:30:00Z')];
    return eachPath(
      database,
      Nothing,
      ({ db }) => {
        const company = db.one(Company, { version: 7 });
        db.one(Company, { id: company.id, stamps: { created, updated }, owner: { companyId: company.id } });
      },
      async ({ manager }) => {
        const [company] = await manager.find(Company, { relations: { owner: true } });
        expect(company?.stamps).to.deep.include({ created, updated });
        expect(company?.version).to.equal(7);
        expect(company?.owner?.companyId).to.equal(company?.id);
      },
    );
  });

  it('may be many-to-many, also with the same entity', () =>
    eachPath(
      database,
      Nothing,
      ({ db }) => {
        db.one(Member, {
          skills: { code: 'sql' },
          friends: { skills: { code: 'go' }, mentor: Not(IsNull()) },
        });
        db.query(Member, 'm')
          .innerJoin('m.skills', 'a')
          .innerJoin('m.skills', 'b')
          .where('a.code <> b.code')
          .none();
      },
      async ({ manager }) => {
        const where = { skills: { code: 'sql' } };
        const member = await manager.findOneOrFail(Member, {
          where,
          relations: { friends: { skills: true } },
        });
        expect(member.friends.flatMap(({ skills }) => skills.map(({ code }) => code))).to.deep.equal(['go']);
      },
    ));

  it('may lead to a soft-deleted row', () =>
    eachPath(
      database,
      Nothing,
      ({ db }) => {
        db.none(Member);
        db.count(Member, { where: {}, withDeleted: true }, 2);
        db.one(Profile);
      },
      async ({ manager }) => {
        const found = await manager.find(Profile, { relations: { member: true } });
        expect(found.map(({ member }) => member)).to.deep.equal([null]);
        expect(await manager.count(Member, { withDeleted: true })).to.equal(2);
      },
    ));
});

for (const kind of ['closure-table', 'materialized-path', 'nested-set'] as const) {
  @Entity('topic')
  @orm.Tree(kind)
  class Topic {
    @PrimaryGeneratedColumn() id!: number;
    @Column() title!: string;
    @orm.TreeParent() parent!: Relation<Topic> | null;
    @orm.TreeChildren() children!: Topic[];
  }

  describeDatabases(`a solved ${kind} tree`, { entities: [Topic] }, (database) => {
    it('has the ancestors that the case asks for', () =>
      eachPath(
        database,
        Nothing,
        ({ db }) => ({ leaf: db.one(Topic, { title: 'c', parent: { title: 'b', parent: { title: 'a' } } }) }),
        async ({ outcome, manager }) => {
          const ancestors = await manager.getTreeRepository(Topic).findAncestors(outcome.leaf);
          expect(ancestors.map(({ title }) => title)).to.have.members(['a', 'b', 'c']);
        },
      ));
  });
}
