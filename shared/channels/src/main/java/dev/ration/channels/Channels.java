package dev.ration.channels;

import dev.ration.flow.Lists;
import dev.ration.jobs.Job;
import dev.ration.notify.Channel;
import dev.ration.notify.ChannelSender;
import dev.ration.notify.NotifyJob;
import dev.ration.settings.Settings;
import dev.ration.wire.Operation;
import dev.ration.wiring.JobModule;
import dev.ration.wiring.Parts;
import io.quarkus.mailer.reactive.ReactiveMailer;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;

/** Builds the notify job, with the channels that the settings name. No connection is made before the first send. */
@Singleton
public final class Channels implements JobModule {
    private final ReactiveMailer mailer;

    Channels(ReactiveMailer mailer) {
        this.mailer = mailer;
    }

    @Override
    public Operation operation() {
        return Operation.NOTIFY;
    }

    @Override
    public Job build(Parts parts) {
        Settings settings = parts.settings();
        List<Channel> channels = new ArrayList<>();
        settings.webhooks.forEach(target -> channels.add(new Webhook(target, parts.vertx(), parts.time())));
        if (settings.mail != null) {
            channels.add(new Email(mailer, settings.mail.senderDomain(), parts.termsCache()));
        }
        if (settings.snsTopic != null) {
            channels.add(new Topic(settings.snsTopic, settings.snsEndpoint));
        }
        List<ChannelSender> senders = Lists.map(
                channels,
                channel -> new ChannelSender(
                        channel, settings.notifyRetries, parts.table(), parts.time(), parts.random(), parts.metrics()));
        return new NotifyJob(senders, parts.workers(), parts.table(), parts.time());
    }
}
