// What the `structured` section asks for. The prompts and their data are made up.
import { z } from "zod";

const Invoice = z.object({
  number: z.string(),
  currency: z.string().regex(/^[A-Z]{3}$/),
  lines: z
    .array(z.object({ item: z.string(), quantity: z.int().positive(), unitPrice: z.number().nonnegative() }))
    .min(1),
  paid: z.boolean(),
});

const Ticket = z.object({
  title: z.string().max(80),
  category: z.enum(["bug", "billing", "account", "feature_request"]),
  priority: z.enum(["low", "medium", "high", "urgent"]),
  needsReply: z.boolean(),
});

const Contact = z.object({
  name: z.string(),
  email: z.email(),
  phone: z.string().nullable(),
  followUpOn: z.iso.date(),
});

const Outline = z.object({
  title: z.string(),
  get children() {
    return z.array(Outline);
  },
});

export const TASKS = {
  Invoice: {
    schema: Invoice,
    system: "Extract the invoice from the user's text.",
    prompts: [
      "Invoice INV-1042: 3 desk lamps at $24.50 each. Payment is still outstanding.",
      "Thanks for your payment of invoice 2025-117, for 12 hours of consulting at EUR 90 an hour.",
      "INVOICE #A-778\nToner cartridge x2 @ £41.00\nA4 paper x10 @ £3.20\nStatus: UNPAID",
      "Reminder: we have not received the 1,200 US dollars for one annual licence (invoice L-5531).",
      "Receipt for invoice 90021. One standing desk, 649 Canadian dollars. Paid by card.",
      "no,item,qty,price,currency,paid\nS-300,USB-C cable,25,4.99,USD,yes",
      "Rechnung R-2209: 4 Bürostühle zu je 189,00 €. Bereits bezahlt.",
      "Please settle bill 7714 by Friday: two nights at 140 Swiss francs a night, and one breakfast at 22.",
      "Your hosting invoice H-88 is paid. It covers 6 months of the small plan at ¥1500 a month.",
      "Order delivered: a dozen coffee mugs, $6 apiece. Invoice M-19 is due in 30 days.",
    ],
  },
  Ticket: {
    schema: Ticket,
    system: "Turn the customer's message into a support ticket.",
    prompts: [
      "The app crashes whenever I upload a PNG larger than 5 MB.",
      "I was charged twice this month. Please refund one of the payments.",
      "It would be nice to have a dark mode some day. No rush.",
      "Nobody on our team can log in since 9:00, and we have a launch at noon!!",
      "How do I change the email address on my profile?",
      "There's a typo on the pricing page: 'montly'. Just so you know.",
      "Could you put our VAT number on future invoices? Accounting keeps asking.",
      "Exports to CSV drop the last row. We found out after sending a report to a client.",
      "Please delete my account and all of my data.",
      "We need single sign-on before we can renew in March. Is it planned?",
    ],
  },
  Contact: {
    schema: Contact,
    system: "Extract the contact from the user's note.",
    prompts: [
      "Met Alice at the trade fair, alice@example.com. Call her on 555-0101 on 3 March 2026.",
      "Bob (bob.sales@example.org) wants a quote. Follow up on 2026-01-15. He left no number.",
      "From: Carol <carol+events@example.net>\nPlease get back to me on February 9, 2026. My mobile is 555-0142.",
      "Write to the front desk at reception@example.com on the 1st of April 2026.",
      "Dave | dave_it@mail.example.com | +1 202 555 0175 | next contact 2026/05/20",
      "Erin asked for a demo. Her address is ERIN@EXAMPLE.COM. Ping her on Dec 12th, 2026.",
      "Voicemail from Frank, 555-0188: he is back on 7 July 2026, and reads frank@example.org until then.",
      "Lead: Grace, email grace at example dot com, phone unknown, revisit on 30 June 2026.",
      "The billing team (billing@example.net, ext. 555-0110) expects our answer on Monday, 14 September 2026.",
      "Heidi prefers email: heidi2@example.com. Her contract ends soon, so check in on October 1, 2026.",
    ],
  },
  Outline: {
    schema: Outline,
    system: "Turn the user's text into a tree.",
    prompts: [
      "The folder src has two folders, client and server.",
      "A guide called Baking has the chapters Bread and Cakes. Bread has one section, Sourdough.",
      "Engineering is split into Platform, Mobile and Security.",
      "Menu\n- Drinks\n  - Tea\n- Snacks",
      "Home > Garden > Tools",
      "To move house, we have to pack and to hire a van.",
      "Vertebrates include birds and mammals, and mammals include whales.",
      "# Report\n## Method\n## Results",
      "The Settings screen has only one page, Privacy, with nothing below it.",
      "Europe: Norway (Oslo), France",
    ],
  },
};
