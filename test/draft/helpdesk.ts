import { TSCONFIG } from '../support/library-app';

const ENTITIES = `
import { Column, Entity, ManyToOne, OneToMany, PrimaryGeneratedColumn, type Relation } from 'typeorm';

export enum Status { Open = 'open', Waiting = 'waiting', Closed = 'closed' }

@Entity()
export class Agent {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column({ unique: true }) email!: string;
  @Column('int') capacity!: number;
  @Column('decimal', { precision: 6, scale: 2 }) rate!: string;
  @Column('simple-json') settings!: { takesUrgent: boolean };
  @OneToMany(() => Ticket, (ticket) => ticket.agent) tickets!: Relation<Ticket>[];
}

@Entity()
export class Ticket {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ length: 40 }) subject!: string;
  @Column('simple-enum', { enum: Status, default: Status.Open }) status!: Status;
  @Column('int', { default: 0 }) minutes!: number;
  @Column() openedAt!: Date;
  @ManyToOne(() => Agent, (agent) => agent.tickets) agent!: Relation<Agent> | null;

  isStale() {
    return (Date.now() - this.openedAt.getTime()) / 86_400_000 > 7;
  }
}
`;

const AGENTS = `
import { Injectable, NotFoundException } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { Agent } from './entities';

@Injectable()
export class AgentsService {
  constructor(@InjectRepository(Agent) private readonly agents: Repository<Agent>) {}

  async get(id: string) {
    const agent = await this.agents.findOne({ where: { id }, relations: { tickets: true } });
    if (!agent) throw new NotFoundException(\`No agent \${id}\`);
    return agent;
  }
}
`;

const TICKETS = `
import { BadRequestException, Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { IsOptional, Length } from 'class-validator';
import { Brackets, MoreThan, Repository } from 'typeorm';
import { AgentsService } from './agents.service';
import { Status, Ticket } from './entities';

export class NewTicket {
  @Length(5, 40) subject!: string;
  @IsOptional() assignment?: { agentId: string; urgent: boolean };
}

@Injectable()
export class TicketsService {
  constructor(
    @InjectRepository(Ticket) private readonly tickets: Repository<Ticket>,
    private readonly agents: AgentsService,
  ) {}

  async open({ subject, assignment }: NewTicket) {
    const ticket = this.tickets.create({ subject, openedAt: new Date() });
    if (assignment) {
      const agent = await this.agents.get(assignment.agentId);
      if (assignment.urgent && !agent.settings.takesUrgent) throw new BadRequestException('Not for urgent work');
      if (agent.tickets.length >= agent.capacity) throw new BadRequestException('Busy');
      if (Number(agent.rate) > 99.5) throw new BadRequestException('Too dear');
      ticket.agent = agent;
    }
    return this.tickets.save(ticket);
  }

  async move(ticket: Ticket, to: Status) {
    switch (ticket.status) {
      case Status.Closed:
        return 'stays closed';
      case to:
        return 'no change';
    }
    if (to === Status.Closed && !ticket.isStale()) return 'too early';
    ticket.status = to;
    await this.tickets.save(ticket);
    return 'moved';
  }

  async billable(ids: number[]) {
    let minutes = 0;
    for (const ticket of await Promise.all(ids.map((id) => this.tickets.findOneBy({ id })))) {
      if (ticket && ticket.minutes > 15) minutes += ticket.minutes;
    }
    return { minutes };
  }

  count(least?: number, since?: string) {
    const query = this.tickets.createQueryBuilder('ticket').where('ticket.status != :closed', { closed: Status.Closed });
    if (least !== undefined)
      query.andWhere(new Brackets((inner) => inner.where('ticket.minutes >= :least', { least }).orWhere('ticket.agent IS NULL')));
    if (since) query.andWhere({ openedAt: MoreThan(new Date(since)) });
    return query.getCount();
  }
}
`;

const DATA_SOURCE = `
import { DataSource } from 'typeorm';
import { Agent, Ticket } from './src/entities';

const url = process.env.DATABASE_URL;
const common = { entities: [Agent, Ticket], synchronize: true };
export default new DataSource(
  url ? { ...common, type: url.startsWith('mysql') ? 'mysql' : 'postgres', url } : { ...common, type: 'sqljs' },
);
`;

/** A small application in the style of NestJS. */
export const HELPDESK = {
  'package.json': {},
  'tsconfig.json': { compilerOptions: { ...TSCONFIG.compilerOptions, types: ['node'] } },
  'ormconfig.ts': DATA_SOURCE,
  'src/entities.ts': ENTITIES,
  'src/agents.service.ts': AGENTS,
  'src/tickets.service.ts': TICKETS,
};
