package dev.ration.infra;

import dev.ration.wire.Operation;
import java.util.List;
import software.amazon.awscdk.services.kms.Alias;
import software.amazon.awscdk.services.sns.ITopic;
import software.amazon.awscdk.services.sns.Topic;
import software.constructs.Construct;

/** Where notifications go: the stack's topic, and the webhooks and mail server that the options name. */
final class Channels extends Construct {
    private final RationProps props;
    private final Topic topic;

    Channels(Construct scope, RationProps props) {
        super(scope, "Channels");
        this.props = props;
        topic = Topic.Builder.create(this, "Topic")
                .masterKey(Alias.fromAliasName(this, "Key", "alias/aws/sns"))
                .enforceSsl(true)
                .build();
    }

    ITopic topic() {
        return topic;
    }

    void supply(Operation operation, Supplies supplies) {
        if (operation != Operation.NOTIFY) {
            return;
        }
        supplies.variables.put("RATION_SNS_TOPIC", topic.getTopicArn());
        supplies.allow(topic.getTopicArn(), List.of("sns:Publish"));
        for (int i = 0; i < props.webhooks.size(); i++) {
            String suffix = i == 0 ? "" : "_" + (i + 1);
            RationProps.Webhook webhook = props.webhooks.get(i);
            supplies.variables.put("RATION_WEBHOOK_URL" + suffix, webhook.url());
            supplies.secret("RATION_WEBHOOK_SECRET" + suffix, webhook.signingKey());
            supplies.destinations.add(Network.INTERNET);
        }
        RationProps.Mail mail = props.mail;
        if (mail != null) {
            supplies.variables.put("RATION_SMTP_URL", mail.smtpUrl());
            supplies.variables.put("RATION_MAIL_FROM", mail.from());
            supplies.secret("RATION_SMTP_PASSWORD", mail.password());
            supplies.destinations.add(Network.INTERNET);
        }
    }
}
