package dev.ration.operation;

import static java.util.Objects.requireNonNullElse;

import dev.ration.api.Request;
import dev.ration.problem.Problem;
import dev.ration.value.Amounts;
import io.netty.util.NetUtil;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells callers with no login apart by address: IPv4 one by one, and IPv6 by /64, which is what one customer gets. */
public final class Addresses {
    private static final Pattern WITH_PORT = Pattern.compile("(\\[.*]|[\\d.]+):\\d{1,5}");
    private static final int IPV6_NETWORK_BYTES = 8;

    private final List<Network> proxies;

    private record Network(int addressBytes, int hostBits, BigInteger prefix) {
        static Network of(byte[] address, int hostBits) {
            return new Network(address.length, hostBits, new BigInteger(1, address).shiftRight(hostBits));
        }
    }

    /** @param trustedProxies addresses and networks such as {@code 10.0.0.0/8}, separated by commas */
    public Addresses(String trustedProxies) {
        proxies = Stream.of(trustedProxies.split(","))
                .filter(text -> !text.isBlank())
                .map(Addresses::network)
                .toList();
    }

    static String parse(String text) {
        return caller(required(text));
    }

    /** The nearest sender that is not a trusted proxy. What stands further left in the header is its own claim. */
    String of(Request request) {
        byte[] sender = bytes(request.address());
        if (sender == null) {
            throw Problem.invalid("Give user or ip: the caller's own address is not known");
        }
        String[] hops =
                requireNonNullElse(request.headers().get("x-forwarded-for"), "").split(",");
        for (int i = hops.length - 1; i >= 0 && isProxy(sender); i--) {
            byte[] before = bytes(hops[i]);
            if (before == null) {
                break;
            }
            sender = before;
        }
        return caller(sender);
    }

    private boolean isProxy(byte[] address) {
        return proxies.stream().anyMatch(network -> network.equals(Network.of(address, network.hostBits())));
    }

    private static String caller(byte[] address) {
        return HexFormat.of().formatHex(address, 0, Math.min(address.length, IPV6_NETWORK_BYTES));
    }

    private static Network network(String text) {
        String[] parts = text.strip().split("/", 2);
        byte[] address = required(parts[0]);
        int bits = address.length * Byte.SIZE;
        long prefix = parts.length == 1 ? bits : Amounts.parse(parts[1]);
        if (prefix > bits) {
            throw Problem.invalid(Problem.quote(text) + " has a prefix longer than its " + bits + " bits");
        }
        return Network.of(address, bits - (int) prefix);
    }

    private static byte[] required(String text) {
        byte[] address = bytes(text);
        if (address == null) {
            throw Problem.invalid("must be one IPv4 or IPv6 address, not " + Problem.quote(text));
        }
        return address;
    }

    /** Never asks DNS. An IPv4 address mapped into IPv6 comes out as IPv4. */
    private static byte @Nullable [] bytes(String text) {
        Matcher withPort = WITH_PORT.matcher(text.strip());
        byte[] literal =
                NetUtil.createByteArrayFromIpAddressString(withPort.matches() ? withPort.group(1) : text.strip());
        try {
            return literal == null ? null : InetAddress.getByAddress(literal).getAddress();
        } catch (UnknownHostException e) {
            throw new IllegalStateException("An address has 4 or 16 bytes", e);
        }
    }
}
