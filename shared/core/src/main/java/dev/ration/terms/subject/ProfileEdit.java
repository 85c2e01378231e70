package dev.ration.terms.subject;

import dev.ration.problem.Problem;
import dev.ration.value.Texts;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A change to a profile: the fields named in {@code given} take their value from {@code values}, null included. */
public record ProfileEdit(Profile values, Set<String> given) {
    /** Among the {@code given}: the months are to start anew, from the anchor that is given too. */
    public static final String RESTART = "restart";

    private static final Pattern EMAIL = Pattern.compile("[^\\s@<>,;\"()\\[\\]\\\\]+@[^\\s@<>,;\"()\\[\\]\\\\]+");

    public static String parseEmail(String text) {
        String address = Texts.plain(text.strip(), 254);
        if (!EMAIL.matcher(address).matches()) {
            throw Problem.invalid("must be one plain address, such as \"ana@example.com\", not " + Problem.quote(text));
        }
        return address;
    }

    public Subject subject() {
        return values.subject();
    }

    /** This edit and a later one, as one. */
    public ProfileEdit then(ProfileEdit later) {
        return new ProfileEdit(
                later.appliedTo(values),
                Stream.concat(given.stream(), later.given.stream()).collect(Collectors.toSet()));
    }

    public Profile appliedTo(Profile before) {
        return new Profile(
                before.subject(),
                (given.contains(Profile.PARENT) ? values : before).parent(),
                (given.contains("plan") ? values : before).plan(),
                (given.contains("email") ? values : before).email(),
                (given.contains("anchor") ? values : before).anchor(),
                before.generation(),
                before.movingSinceMillis());
    }
}
