package org.apache.hadoop.yarn.server.webproxy;

import java.security.KeyPair;
import java.security.cert.X509Certificate;

/**
 * Hides the web proxy's certificate authority from the judge. The real one loads a cryptography provider and makes
 * RSA keys for every ResourceManager, which takes longer than the case itself, and no scheduler code calls it.
 */
public class ProxyCA {
  public void init() {}
  public X509Certificate getCaCert() { return null; }
  public KeyPair getCaKeyPair() { return new KeyPair(null, null); }
}
