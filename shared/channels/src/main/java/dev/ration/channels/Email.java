package dev.ration.channels;

import dev.ration.flow.Steps;
import dev.ration.notify.Channel;
import dev.ration.notify.Notification;
import dev.ration.notify.Wording;
import dev.ration.terms.TermsCache;
import io.quarkus.mailer.Mail;
import io.quarkus.mailer.reactive.ReactiveMailer;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.mail.SMTPException;

/** Mails a notification, as plain text, to the address that its subject has when it is sent. */
record Email(ReactiveMailer mailer, String senderDomain, TermsCache termsCache) implements Channel {
    @Override
    public String name() {
        return "email";
    }

    @Override
    public Uni<Boolean> send(Notification notification) {
        if (notification.overtaken()) {
            return Steps.just(false);
        }
        return termsCache.subjectRecord(notification.subject(), 0).chain(subjectRecord -> {
            String address = subjectRecord.profile().email();
            return address == null
                    ? Steps.just(false)
                    : mailer.send(mail(notification, address))
                            .replaceWith(true)
                            .onFailure(SMTPException.class)
                            .transform(refusal -> new Failure("The mail server answered " + refusal.getReplyCode()));
        });
    }

    /** A repeat has the same Message-ID, by which mailboxes drop it, unless a relay such as SES replaces that. */
    private Mail mail(Notification notification, String address) {
        String text = Wording.message(notification) + "\n\nAccount: " + notification.subject() + "\n";
        return Mail.withText(address, Wording.headline(notification), text)
                .addHeader("Message-ID", "<" + notification.id() + "@" + senderDomain + ">")
                .addHeader("Auto-Submitted", "auto-generated");
    }
}
