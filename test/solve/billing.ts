import { Column, CreateDateColumn, Entity, ManyToOne, OneToMany, PrimaryGeneratedColumn } from 'typeorm';
import { ViewColumn, ViewEntity, VirtualColumn, type DataSource } from 'typeorm';
import type { DialectName } from '../../src/model/semantics';

export interface Settings {
  plan: string;
  seats: number;
  limits?: { projects: number };
  features?: string[];
}

/** Teams and their invoices, with JSON, arrays, a view and a virtual column. Only PostgreSQL has `labels`. */
export function billing(dialect: DialectName) {
  const isPostgres = dialect === 'postgres';
  const quoted = (name: string) => (dialect === 'mysql' ? name : `"${name}"`);

  @Entity('team')
  class Team {
    @PrimaryGeneratedColumn() id!: number;
    @Column('varchar', { length: 40 }) name!: string;
    @Column('int', { default: 0 }) credit!: number;
    @Column(isPostgres ? 'jsonb' : dialect === 'mysql' ? 'json' : 'simple-json') settings!: Settings;
    @Column('simple-array') roles!: string[];
    @Column(isPostgres ? 'text' : 'simple-array', { array: isPostgres, nullable: true }) labels!:
      | string[]
      | null;
    @OneToMany(() => Invoice, (invoice) => invoice.team) invoices!: Invoice[];
    @VirtualColumn({
      type: 'int',
      query: (alias) => `SELECT COUNT(*) FROM invoice WHERE ${quoted('teamId')} = ${alias}.id`,
    })
    invoiceCount!: number;
  }

  @Entity('invoice')
  class Invoice {
    @PrimaryGeneratedColumn() id!: number;
    @Column('int') teamId!: number;
    @ManyToOne(() => Team, (team) => team.invoices, { nullable: false }) team!: Team;
    @Column('int') cents!: number;
    @Column('varchar', { length: 10, default: 'open' }) status!: string;
    @CreateDateColumn() createdAt!: Date;
  }

  @ViewEntity('balance', {
    expression: (dataSource: DataSource) =>
      dataSource
        .createQueryBuilder()
        .select('invoice.teamId', 'teamId')
        .addSelect('SUM(invoice.cents)', 'due')
        .from(Invoice, 'invoice')
        .where("invoice.status = 'open'")
        .groupBy('invoice.teamId'),
  })
  class Balance {
    @ViewColumn() teamId!: number;
    @ViewColumn() due!: number;
  }

  return { Team, Invoice, Balance };
}
